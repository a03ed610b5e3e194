package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.threads.ThreadObjects;
import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockOwner;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.Monitors;
import io.stackweave.internal.locks.WaitReader;
import io.stackweave.internal.locks.WaitReader.MonitorWait;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.walker.ProcessMemory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waits of a JVM's threads, virtual ones too. It adds to a {@link WaitReader} what a thread's
 * object tells: what it is parked on, and where a virtual one has left its monitors. For the
 * walker's thread.
 */
public final class LiveWaits {
  private final WaitReader reader;
  private final @Nullable Tables tables;
  private final JavaThreadList javaThreads;
  private final Map<List<Object>, LockWait> atMonitors = new HashMap<>();
  private final Map<Integer, ThreadTable.Entry> byTid = new HashMap<>();
  private List<ThreadTable.Entry> threads = List.of();
  private @Nullable JavaThread lastFound;

  private record Tables(
      ThreadTable threads, ThreadObjects objects, Monitors monitors, UnmountedMonitors unmounted) {}

  /** Without a VM whose tables describe monitors, it finds only the other locks. */
  public LiveWaits(
      @Nullable HotSpot vm,
      ProcessMemory memory,
      Supplier<List<String>> maps,
      JavaThreadList javaThreads) {
    this.javaThreads = javaThreads;
    WaitReader.Vm readers = null;
    Tables found = null;
    try {
      if (vm != null) {
        readers = WaitReader.Vm.of(vm, new ThreadObjects(vm));
        found =
            new Tables(
                new ThreadTable(vm),
                readers.objects(),
                readers.monitors(),
                new UnmountedMonitors(vm.continuations(), readers.monitors(), javaThreads));
      }
    } catch (UnsupportedVmException | Unreadable notDescribed) {
      readers = null;
    }
    tables = found;
    reader = new WaitReader(memory, maps, readers, this::entries);
  }

  /** Loads what the first look would, so that it is as quick as the later ones. */
  public void prepare() {
    entries().stream().findAny().ifPresent(any -> reader.inVm(any, ThreadState.RUNNABLE));
    javaThreads.hasVirtual();
    javaThreads.platform().values().stream()
        .findAny()
        .filter(any -> any.state() != ThreadState.UNKNOWN)
        .ifPresent(any -> any.parked(false));
  }

  public JavaThreadList threads() {
    return javaThreads;
  }

  /** Threads have started or ended. */
  public void forgetThreads() {
    threads = List.of();
    byTid.clear();
  }

  /** What many threads share is read once for all of them, until this is called. */
  public void beginPass() {
    atMonitors.clear();
    javaThreads.beginPass();
    if (tables != null) {
      tables.unmounted().beginPass();
    }
  }

  /** Says which waits it cannot read. */
  public void noteLimits(Consumer<String> notes) {
    if (tables == null || (javaThreads.hasVirtual() && tables.unmounted().areHidden())) {
      notes.accept(
          "This JVM does not describe its monitors, as when libjvm has no symbol table. Some waits"
              + " for synchronized name no lock and no holder, and a deadlock may be missed.");
    }
  }

  /** Any wait of a kernel thread, but that of a virtual thread which is parked on it. */
  public @Nullable LockWait ofKernelThread(
      @Nullable JavaThread java, int tid, ThreadState state, @Nullable SystemCall call) {
    LockWait wait = java == null ? null : java.parked(state);
    if (wait == null && state != ThreadState.UNKNOWN) {
      wait = inVm(java, tid, state);
    }
    return wait != null || call == null ? wait : reader.forMutex(call);
  }

  /** A kernel thread's wait at a monitor, or for a class. */
  public @Nullable LockWait inVm(@Nullable JavaThread java, int tid, ThreadState state) {
    ThreadTable.Entry entry = entryOf(tid);
    LockWait wait = entry == null ? null : reader.inVm(entry, state);
    return wait instanceof MonitorWait monitor ? new NamedByHash(monitor, java, tid) : wait;
  }

  /** Whether a kernel thread is at the monitor of a wait. It costs less than {@link #inVm}. */
  public boolean isAtMonitor(int tid, LockWait wait) {
    ThreadTable.Entry entry = entryOf(tid);
    return tables != null
        && entry != null
        && (wait.key().equals(tables.monitors().enteredBy(entry))
            || wait.key().equals(tables.monitors().waitedOnBy(entry)));
  }

  public @Nullable LockWait forMutex(SystemCall call) {
    return reader.forMutex(call);
  }

  /** The wait of a virtual thread that is on no carrier. */
  public @Nullable LockWait ofUnmounted(JavaThread thread, ThreadState state) {
    LockWait wait = thread.parked(state);
    if (wait != null || tables == null || state == ThreadState.RUNNABLE) {
      return wait;
    }
    long monitor = tables.unmounted().awaitedBy(thread);
    return monitor == 0
        ? null
        : atMonitors.computeIfAbsent(
            List.of(monitor, state),
            key ->
                new NamedByHash(Objects.requireNonNull(reader.atMonitor(monitor, state)), null, 0));
  }

  /** Java's id of the thread that a kernel thread runs now, which may be a virtual one; or 0. */
  public long runningOn(int tid) {
    ThreadTable.Entry entry = entryOf(tid);
    return tables == null || entry == null ? 0 : tables.objects().mountedId(entry).orElse(0L);
  }

  /** The owner, if the lock points to it or it is a virtual thread. It may search all of those. */
  public @Nullable JavaThread threadOf(Holding holding) {
    long id = holding.owner().javaId();
    if (id != 0 && (lastFound == null || lastFound.id() != id)) {
      lastFound = javaThreads.ownerOf(holding);
    }
    return id == 0 ? null : lastFound;
  }

  private ThreadTable.@Nullable Entry entryOf(int tid) {
    entries();
    return byTid.get(tid);
  }

  private List<ThreadTable.Entry> entries() {
    if (threads.isEmpty() && tables != null) {
      threads = tables.threads().read();
      threads.forEach(entry -> byTid.put(entry.ownTid(), entry));
    }
    return threads;
  }

  /** A monitor goes by its object's hash code or its own address, which no collection changes. */
  private final class NamedByHash implements LockWait {
    private final MonitorWait wait;
    private final @Nullable JavaThread waiter;
    private final int tid;
    private long id;

    NamedByHash(MonitorWait wait, @Nullable JavaThread waiter, int tid) {
      this.wait = wait;
      this.waiter = waiter;
      this.tid = tid;
    }

    @Override
    public Object key() {
      return wait.key();
    }

    @Override
    public Lock lock() {
      return wait.lock();
    }

    @Override
    public long id() {
      if (id == 0) {
        id = wait.monitors().hashOf(wait.monitor());
      }
      if (id == 0 && waiter != null && isAtMonitor(tid, this)) {
        waiter.hashAwaitedObject();
        id = wait.monitors().hashOf(wait.monitor());
      }
      id = id != 0 ? id : wait.monitor() & Integer.MAX_VALUE;
      return id;
    }

    @Override
    public boolean isTimed() {
      return wait.isTimed();
    }

    @Override
    public @Nullable LockOwner owner() {
      LockOwner owner = wait.owner();
      if (owner == null || !owner.isAnonymous()) {
        return owner;
      }
      JavaThread holder = tables == null ? null : tables.unmounted().holderOf(wait.monitor());
      lastFound = holder == null ? lastFound : holder;
      return holder == null ? null : new LockOwner(0, holder.id(), owner.word());
    }
  }
}
