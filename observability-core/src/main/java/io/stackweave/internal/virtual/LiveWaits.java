package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.LockOwner;
import io.stackweave.internal.hotspot.Monitors;
import io.stackweave.internal.hotspot.ThreadObjects;
import io.stackweave.internal.hotspot.ThreadTable;
import io.stackweave.internal.hotspot.UnsupportedVmException;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.locks.WaitReader;
import io.stackweave.internal.locks.WaitReader.MonitorWait;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.walker.ProcessMemory;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The waits of this JVM's threads, virtual ones too. It adds to a {@link WaitReader} what only
 * Java's own objects tell cheaply: what a thread is parked on, and where a virtual one has left its
 * monitors. For the walker's thread.
 */
public final class LiveWaits {
  private final WaitReader reader;
  private final @Nullable Tables tables;
  private final ParkedWaits parked = new ParkedWaits(this::ownerInMemory);
  private final Map<List<Object>, LockWait> atMonitors = new HashMap<>();
  private final Map<Integer, ThreadTable.Entry> byTid = new HashMap<>();
  private List<ThreadTable.Entry> threads = List.of();
  private @Nullable Thread lastFound;

  private record Tables(
      ThreadTable threads, ThreadObjects objects, Monitors monitors, UnmountedMonitors unmounted) {}

  /** Without a VM whose tables describe monitors, it finds only the other locks. */
  public LiveWaits(@Nullable HotSpot vm, ProcessMemory memory) {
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
                new UnmountedMonitors(vm.continuations(), readers.monitors()));
      }
    } catch (UnsupportedVmException | Unreadable notDescribed) {
      readers = null;
    }
    tables = found;
    reader = new WaitReader(memory, TaskFiles.OWN::maps, readers, this::threads);
  }

  /** Loads what the first look would, so that it is as quick as the later ones. */
  public void prepare() {
    inVm(Thread.currentThread(), OwnCalls.currentTid(), ThreadState.RUNNABLE);
    ownerInMemory(new AbstractQueuedSynchronizer() {});
    parked.of(Thread.currentThread(), ThreadState.WAITING);
  }

  /** Threads have started or ended. */
  public void forgetThreads() {
    threads = List.of();
    byTid.clear();
  }

  /** What many threads share is read once for all of them, until this is called. */
  public void beginPass() {
    atMonitors.clear();
    parked.beginPass();
    if (tables != null) {
      tables.unmounted().beginPass();
    }
  }

  /** Says which waits it cannot read. */
  public void noteLimits(Consumer<String> notes) {
    if (tables == null || (VirtualThreads.canBeListed() && tables.unmounted().areHidden())) {
      notes.accept(
          "This JVM does not describe its monitors, as when libjvm has no symbol table. Some waits"
              + " for synchronized name no lock and no holder, and a deadlock may be missed.");
    }
  }

  /** Any wait of a kernel thread, but that of a virtual thread which is parked on it. */
  public @Nullable LockWait ofKernelThread(
      @Nullable Thread java, int tid, ThreadState state, @Nullable SystemCall call) {
    LockWait wait = java == null ? null : parked.of(java, state);
    if (wait == null && state != ThreadState.UNKNOWN) {
      wait = inVm(java, tid, state);
    }
    return wait != null || call == null ? wait : reader.forMutex(call);
  }

  /** A kernel thread's wait at a monitor, or for a class. */
  public @Nullable LockWait inVm(@Nullable Thread java, int tid, ThreadState state) {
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

  /** What a thread of either kind is parked on. */
  public @Nullable LockWait parked(Thread thread, ThreadState state) {
    return parked.of(thread, state);
  }

  /** Whether {@link #parked} would give a wait for a lock. For an idle thread it is a few reads. */
  public boolean isParkedAtLock(Thread thread) {
    return parked.isAtLock(thread);
  }

  /** The wait of a virtual thread that is on no carrier. */
  public @Nullable LockWait ofUnmounted(Thread thread, ThreadState state) {
    LockWait wait = parked.of(thread, state);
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
  public @Nullable Thread threadOf(Holding holding) {
    long id = holding.owner().javaId();
    Thread pointedTo = ParkedWaits.ownerOf(holding.wanted());
    if (pointedTo != null) {
      return pointedTo.getId() == id ? pointedTo : null;
    }
    if (id != 0 && (lastFound == null || lastFound.getId() != id) && VirtualThreads.canBeListed()) {
      VirtualThreads.visit(
          Integer.MAX_VALUE,
          (thread, count) -> lastFound = thread.getId() == id ? thread : lastFound);
    }
    return lastFound != null && lastFound.getId() == id ? lastFound : null;
  }

  /** The reader gets at an object as what this thread is parked on. */
  private @Nullable LockOwner ownerInMemory(Object synchronizer) {
    ThreadTable.Entry self = entryOf(OwnCalls.currentTid());
    LockSupport.setCurrentBlocker(synchronizer);
    try {
      LockWait wait = self == null ? null : reader.parked(self, false);
      return wait == null ? null : wait.owner();
    } finally {
      LockSupport.setCurrentBlocker(null);
    }
  }

  private ThreadTable.@Nullable Entry entryOf(int tid) {
    threads();
    return byTid.get(tid);
  }

  private List<ThreadTable.Entry> threads() {
    if (threads.isEmpty() && tables != null) {
      threads = tables.threads().read();
      threads.forEach(entry -> byTid.put(entry.ownTid(), entry));
    }
    return threads;
  }

  /** In its own JVM a monitor goes by its object's hash code, which no collection changes. */
  private final class NamedByHash implements LockWait {
    private final MonitorWait wait;
    private final @Nullable Thread waiter;
    private final int tid;
    private long id;

    NamedByHash(MonitorWait wait, @Nullable Thread waiter, int tid) {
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
        // This gives the object its hash code. A depth of 0 is what spares the safepoint.
        ManagementFactory.getThreadMXBean().getThreadInfo(waiter.getId(), 0);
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
      Thread holder = tables == null ? null : tables.unmounted().holderOf(wait.monitor());
      lastFound = holder == null ? lastFound : holder;
      return holder == null ? null : new LockOwner(0, holder.getId(), owner.word());
    }
  }
}
