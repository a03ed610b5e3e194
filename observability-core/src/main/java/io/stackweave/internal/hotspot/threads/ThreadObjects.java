package io.stackweave.internal.hotspot.threads;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.BootClasses;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.JavaHeap.Instance;
import io.stackweave.internal.hotspot.heap.ZPointers;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.hotspot.tables.Statics;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.hotspot.tables.VmStructs;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What only the Java heap knows of a thread. Every answer is empty if the heap does not tell. */
public final class ThreadObjects {
  private static final String THREAD = "java.lang.Thread";
  private static final String VIRTUAL = "java.lang.VirtualThread";
  private static final int ATTEMPTS = 3, THREADS_TRIED = 4;
  private static final long LONGEST_COMPACTION = 2_000_000_000, PAUSE = 2_000_000;

  /** JVMTI's bits for a thread's state. */
  private static final int TERMINATED = 0x2,
      RUNNABLE = 0x4,
      WAITING = 0x10,
      TIMED = 0x20,
      BLOCKED = 0x400;

  private final Memory memory;
  private final VmStructs structs;
  private final Ledger ledger;
  private final JavaHeap heap;
  private final boolean hidden;
  private final LongUnaryOperator threadSlot, monitorSlot;
  private final long collections, safepoint, mountedHandle;
  private long collectionsBefore;
  private @Nullable BootClasses bootClasses;

  /** A java.lang.Thread. */
  public record Description(String name, long id, boolean daemon, int priority) {}

  /** One that has run to its end. */
  public record Ended(String name, long id) {}

  /** An object, with its class as {@link Class#getName} spells it. */
  public record JavaObject(long address, String className) {}

  public ThreadObjects(HotSpot vm) {
    structs = vm.threads().structs();
    ledger = new Ledger(vm.memory(), structs, vm.facts().release());
    memory = vm.memory();
    boolean usesZ = vm.flags().isOn("UseZGC");
    ZPointers z = usesZ ? zPointers(vm) : null;
    heap = new JavaHeap(memory, structs, ledger, vm.flags(), z);
    hidden = usesZ && z == null;
    threadSlot = ledger.reader(Varying.THREAD_OBJECT_SLOT);
    monitorSlot = ledger.reader(Varying.MONITOR_OBJECT_SLOT);
    safepoint = vm.facts().symbol(Statics.SAFEPOINT_STATE);
    mountedHandle = structs.getOrZero("JavaThread::_vthread");
    collections =
        memory.word(structs.get("Universe::_collectedHeap"))
            + structs.get("CollectedHeap::_total_collections");
  }

  /** Whether the collector has pointers that cannot be followed, as in a stripped libjvm. */
  public boolean areHidden() {
    return hidden;
  }

  public Optional<Description> describe(ThreadTable.Entry entry) {
    return read(
        () -> {
          Instance thread = threadOf(entry);
          Instance holder = holderOf(thread);
          return new Description(
              heap.text(heap.reference(thread.field("name"))),
              memory.word(thread.field("tid")),
              memory.u8(holder.field("daemon")) != 0,
              memory.i32(holder.field("priority")));
        });
  }

  /** The fields of the probe's {@code struct object_layout}, as any of these threads shows them. */
  public ProbeStruct forProbe(List<ThreadTable.Entry> threads) {
    // The probe is told only once.
    awaitReadable(threads);
    return threads.stream()
        .flatMap(entry -> read(() -> layoutOf(threadOf(entry))).stream())
        .findFirst()
        .orElseGet(() -> layout(Map.of(), Map.of(), Map.of()));
  }

  /** The heap makes no sense while it is compacted. This waits for that, but not for long. */
  public void awaitReadable(List<ThreadTable.Entry> threads) {
    long end = System.nanoTime() + LONGEST_COMPACTION;
    List<ThreadTable.Entry> oldest = threads.subList(0, Math.min(threads.size(), THREADS_TRIED));
    while (!hidden
        && isStopped()
        && oldest.stream().anyMatch(entry -> describe(entry).isEmpty())
        && System.nanoTime() - end < 0) {
      LockSupport.parkNanos(PAUSE);
    }
  }

  private boolean isStopped() {
    try {
      return safepoint != 0 && memory.counter(safepoint, Integer.BYTES) != 0;
    } catch (Unreadable ended) {
      return false;
    }
  }

  private ProbeStruct layoutOf(Instance thread) {
    Instance name = heap.expect(heap.reference(thread.field("name")), "java.lang.String");
    return layout(thread.offsets(), holderOf(thread).offsets(), name.offsets());
  }

  private static ProbeStruct layout(
      Map<String, Integer> thread, Map<String, Integer> holder, Map<String, Integer> string) {
    return new ProbeStruct("object_layout")
        .put("thread_id", thread.getOrDefault("tid", 0))
        .put("thread_name", thread.getOrDefault("name", 0))
        .put("thread_holder", thread.getOrDefault("holder", 0))
        .put("daemon", holder.getOrDefault("daemon", 0))
        .put("priority", holder.getOrDefault("priority", 0))
        .put("string_value", string.getOrDefault("value", 0))
        .put("string_coder", string.getOrDefault("coder", 0));
  }

  public Optional<ThreadState> state(ThreadTable.Entry entry) {
    return read(() -> stateOf(threadOf(entry)));
  }

  /** Of a platform thread. */
  public ThreadState stateOf(Instance thread) {
    return stateOf(memory.i32(holderOf(thread).field("threadStatus")));
  }

  /** Of a platform or a virtual thread. Only during a {@link #read}. */
  public Optional<Ended> ifEnded(long object) {
    Instance thread = heap.expect(object, THREAD);
    Instance virtual = heap.as(object, VIRTUAL);
    Instance constants = virtual == null ? null : bootClasses().statics(VIRTUAL);
    boolean ended =
        virtual == null
            ? (memory.i32(holderOf(thread).field("threadStatus")) & TERMINATED) != 0
            : constants != null
                && memory.i32(virtual.field("state")) == memory.i32(constants.field("TERMINATED"));
    return ended
        ? Optional.of(new Ended(heap.text(heap.reference(thread.field("name"))), idOf(object)))
        : Optional.empty();
  }

  public BootClasses bootClasses() {
    bootClasses =
        bootClasses != null ? bootClasses : new BootClasses(memory, structs, ledger, heap);
    return bootClasses;
  }

  /** The id of the thread that runs on a JavaThread now, which may be a virtual one. */
  public Optional<Long> mountedId(ThreadTable.Entry entry) {
    return mountedHandle == 0
        ? Optional.empty()
        : read(() -> idOf(heap.root(memory.word(entry.address() + mountedHandle))));
  }

  /** The object that one of the VM's monitors stands for. */
  public Optional<JavaObject> objectOf(long monitor) {
    return read(
        () -> {
          long object = heap.root(monitorSlot.applyAsLong(monitor));
          return new JavaObject(object, heap.className(object));
        });
  }

  public JavaHeap heap() {
    return heap;
  }

  /** How many collections have begun. */
  public long collections() {
    return memory.counter(collections, Integer.BYTES);
  }

  /** How many had begun when the current {@link #read} did. */
  public long collectionsBefore() {
    return collectionsBefore;
  }

  /** The thread that runs on a JavaThread now, which may be a virtual one. */
  public Instance runningOn(ThreadTable.Entry entry) {
    return mountedHandle == 0
        ? threadOf(entry)
        : heap.expect(heap.root(memory.word(entry.address() + mountedHandle)), THREAD);
  }

  public boolean mayPointTo(long word, long object) {
    return heap.mayPointTo(word, object);
  }

  /** The object that a slot of the VM points to now, or 0. */
  public long at(long slot) {
    return hidden ? 0 : heap.root(slot);
  }

  public boolean localsAreUncertain() {
    return heap.localsAreUncertain();
  }

  public boolean localPointsTo(long slot, long object) {
    return heap.localPointsTo(slot, object);
  }

  private static @Nullable ZPointers zPointers(HotSpot vm) {
    try {
      return vm.heap().zPointers();
    } catch (UnsupportedVmException | Unreadable notFound) {
      return null;
    }
  }

  public Instance threadOf(ThreadTable.Entry entry) {
    return heap.expect(heap.root(threadSlot.applyAsLong(entry.address())), THREAD);
  }

  /** Newer JDKs keep a platform thread's own fields in an object apart. */
  public Instance holderOf(Instance thread) {
    return thread.has("holder")
        ? heap.expect(heap.reference(thread.field("holder")), THREAD + "$FieldHolder")
        : thread;
  }

  public long idOf(long thread) {
    return memory.word(heap.expect(thread, THREAD).field("tid"));
  }

  /** An answer counts if no collection began while it was read. */
  public <T> Optional<T> read(Supplier<T> reader) {
    try {
      // The count after one read serves as the count before the next, at the price of an attempt.
      for (int attempt = 0; attempt <= ATTEMPTS && !hidden; attempt++) {
        memory.forget();
        Optional<T> answer = attempt(reader);
        long before = collectionsBefore;
        collectionsBefore = collections();
        if (before == collectionsBefore) {
          return answer;
        }
      }
    } catch (Unreadable ended) {
      // The process has gone, and with it the answer.
    }
    return Optional.empty();
  }

  private static <T> Optional<T> attempt(Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (Unreadable absentOrMoved) {
      return Optional.empty();
    }
  }

  private static ThreadState stateOf(int status) {
    if ((status & BLOCKED) != 0) {
      return ThreadState.BLOCKED;
    }
    if ((status & (WAITING | TIMED)) != 0) {
      return (status & TIMED) != 0 ? ThreadState.TIMED_WAITING : ThreadState.WAITING;
    }
    return (status & RUNNABLE) != 0 ? ThreadState.RUNNABLE : ThreadState.UNKNOWN;
  }
}
