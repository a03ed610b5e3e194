package io.stackweave.internal.javathreads.heap;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThread.HeapObject;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.WaitReader;
import io.stackweave.internal.target.Unreadable;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A thread in a heap. One that cannot be found any more has ended. */
final class HeapThread extends Tracked implements JavaThread {
  static final String THREAD = "java.lang.Thread";
  static final String VIRTUAL = "java.lang.VirtualThread";
  static final String LAST_SCOPE = "headStackableScopes";

  /** Whether it had any when it was listed. */
  boolean ownedScopes;

  private final long id;
  private final boolean virtual;
  private final LongSupplier locator;
  private @Nullable String name;

  private HeapThread(HeapThreads all, long id, boolean virtual, LongSupplier locator) {
    super(all);
    this.id = id;
    this.virtual = virtual;
    this.locator = locator;
  }

  /** The VM's thread is freed at its end, and its place may be another's later. */
  static HeapThread of(HeapThreads all, ThreadTable.Entry entry) {
    Instance object = all.objects.threadOf(entry);
    long id = all.objects.idOf(object.address());
    LongSupplier locator =
        () -> {
          try {
            long now = all.objects.threadOf(entry).address();
            return all.objects.idOf(now) == id ? now : 0;
          } catch (Unreadable ended) {
            return 0;
          }
        };
    return new HeapThread(all, id, false, locator).seenAs(object);
  }

  static HeapThread inSet(HeapSet set, long id) {
    return inSet(set, id, true);
  }

  static HeapThread foundIn(HeapSet set, long address) {
    Instance object = set.all.heap.expect(address, THREAD);
    boolean virtual = set.all.heap.className(address).equals(VIRTUAL);
    return inSet(set, set.all.objects.idOf(address), virtual).seenAs(object);
  }

  private static HeapThread inSet(HeapSet set, long id, boolean virtual) {
    return new HeapThread(
        set.all,
        id,
        virtual,
        () -> set.find(HeapSet.hashOf(id), key -> set.all.objects.idOf(key) == id));
  }

  private HeapThread seenAs(Instance object) {
    ownedScopes = object.has(LAST_SCOPE) && all.heap.reference(object.field(LAST_SCOPE)) != 0;
    foundAt(object.address(), all.objects.collectionsBefore());
    return this;
  }

  @Override
  long locate() {
    return locator.getAsLong();
  }

  @Override
  public long id() {
    return id;
  }

  /** A virtual thread keeps the name that it had when it was last looked at. */
  @Override
  public String name() {
    if (name == null || !virtual || isRecent()) {
      name =
          read(
              thread -> all.heap.text(all.heap.reference(thread.field("name"))),
              Objects.requireNonNullElse(name, ""));
    }
    return name;
  }

  @Override
  public boolean isDaemon() {
    return virtual || read(thread -> all.memory.u8(inHolder(thread, "daemon")) != 0, false);
  }

  @Override
  public int priority() {
    return virtual
        ? Thread.NORM_PRIORITY
        : read(thread -> all.memory.i32(inHolder(thread, "priority")), 0);
  }

  @Override
  public boolean isVirtual() {
    return virtual;
  }

  @Override
  public ThreadState state() {
    return read(virtual ? this::virtualState : all.objects::stateOf, ThreadState.UNKNOWN);
  }

  @Override
  public long carrierId() {
    return !virtual
        ? 0
        : read(thread -> carrier(thread) == 0 ? 0 : all.objects.idOf(carrier(thread)), 0L);
  }

  @Override
  public @Nullable LockWait parked(boolean timed) {
    return WaitReader.parked(
        all.synchronizers, () -> all.synchronizers.blockerOf(this::instance), timed);
  }

  @Override
  public boolean isParkedAtLock() {
    LockWait wait = parked(false);
    return wait != null && wait.isForLock();
  }

  /** Whether it is on a carrier, blocked, or parked on what may be a lock. */
  boolean mayWaitForLock() {
    return read(
        thread ->
            carrier(thread) != 0
                || virtualState(thread) == ThreadState.BLOCKED
                || all.synchronizers.mayBeLock(all.heap.reference(thread.field("parkBlocker"))),
        false);
  }

  @Override
  public @Nullable SpanLink span() {
    return all.spanOf(id);
  }

  @Override
  public @Nullable HeapObject object() {
    return at(virtual ? read(Instance::address, 0L) : 0);
  }

  @Override
  public @Nullable HeapObject continuation() {
    return at(virtual ? read(thread -> all.heap.field(thread.address(), VIRTUAL, "cont"), 0L) : 0);
  }

  @Override
  public StackTraceElement @Nullable [] trace() {
    return null;
  }

  @Override
  public void hashAwaitedObject() {}

  <T> T read(Function<Instance, T> reader, T ifEnded) {
    return all.patiently(
            this,
            () -> {
              long address = address();
              return address == 0 ? ifEnded : reader.apply(checked(address));
            })
        .orElse(ifEnded);
  }

  private Instance instance() {
    return checked(address());
  }

  private Instance checked(long address) {
    Instance thread = all.heap.expect(address, THREAD);
    Unreadable.within(all.memory.word(thread.field("tid")), id, id);
    return thread;
  }

  private long inHolder(Instance thread, String field) {
    return all.objects.holderOf(thread).field(field);
  }

  private long carrier(Instance thread) {
    return all.heap.field(thread.address(), VIRTUAL, "carrierThread");
  }

  /** One that runs may be blocked on its carrier, which then has its state. */
  private ThreadState virtualState(Instance thread) {
    String state =
        all.stateName(all.memory.i32(all.heap.expect(thread.address(), VIRTUAL).field("state")));
    return switch (state) {
      case "NEW", "TERMINATED" -> ThreadState.UNKNOWN;
      case "PARKED", "PINNED", "WAIT" -> ThreadState.WAITING;
      case "TIMED_PARKED", "TIMED_PINNED", "TIMED_WAIT" -> ThreadState.TIMED_WAITING;
      case "BLOCKED" -> ThreadState.BLOCKED;
      default ->
          state.equals("RUNNING") && carrier(thread) != 0
              ? all.objects.stateOf(all.heap.expect(carrier(thread), THREAD))
              : ThreadState.RUNNABLE;
    };
  }

  private @Nullable HeapObject at(long address) {
    return address == 0
        ? null
        : new HeapObject() {
          @Override
          public @Nullable HeapObject chunk(int offset) {
            long chunk = all.heap.reference(address + offset);
            return at(
                chunk == 0 ? 0 : all.heap.expect(chunk, "jdk.internal.vm.StackChunk").address());
          }

          @Override
          public int int32(int offset) {
            return all.memory.i32(address + offset);
          }

          @Override
          public void copyWords(long offset, long[] into, int from, int count) {
            for (int i = 0; i < count; i++) {
              into[from + i] = all.memory.word(address + offset + (long) Long.BYTES * i);
            }
          }
        };
  }
}
