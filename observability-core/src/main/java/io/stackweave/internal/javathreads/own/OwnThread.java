package io.stackweave.internal.javathreads.own;

import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThread.HeapObject;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.probe.SpanTable;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** A thread of this JVM. */
record OwnThread(Thread thread, OwnThreads all) implements JavaThread {
  @Override
  public long id() {
    return thread.getId();
  }

  @Override
  public String name() {
    return thread.getName();
  }

  @Override
  public boolean isDaemon() {
    return thread.isDaemon();
  }

  @Override
  public int priority() {
    return thread.getPriority();
  }

  @Override
  public boolean isVirtual() {
    return OwnThreads.isVirtual(thread);
  }

  @Override
  public ThreadState state() {
    return switch (thread.getState()) {
      case RUNNABLE -> ThreadState.RUNNABLE;
      case BLOCKED -> ThreadState.BLOCKED;
      case WAITING -> ThreadState.WAITING;
      case TIMED_WAITING -> ThreadState.TIMED_WAITING;
      case NEW, TERMINATED -> ThreadState.UNKNOWN;
    };
  }

  @Override
  public long carrierId() {
    Thread carrier = OwnThreads.carrierOf(thread);
    return carrier == null ? 0 : carrier.getId();
  }

  @Override
  public @Nullable LockWait parked(boolean timed) {
    return all.parked().of(thread, timed);
  }

  @Override
  public boolean isParkedAtLock() {
    return all.parked().isAtLock(thread);
  }

  @Override
  public @Nullable SpanLink span() {
    return SpanTable.of(id());
  }

  @Override
  public @Nullable HeapObject object() {
    return isVirtual() ? new Fields(thread) : null;
  }

  @Override
  public @Nullable HeapObject continuation() {
    return isVirtual() ? Fields.of(Internals.reference(thread, OwnContainers.CONTINUATION)) : null;
  }

  @Override
  public StackTraceElement[] trace() {
    return thread.getStackTrace();
  }

  /** A depth of 0 is what spares the safepoint. */
  @Override
  public void hashAwaitedObject() {
    ManagementFactory.getThreadMXBean().getThreadInfo(id(), 0);
  }

  private record Fields(Object object) implements HeapObject {
    static @Nullable Fields of(@Nullable Object object) {
      return object == null ? null : new Fields(object);
    }

    @Override
    public @Nullable HeapObject chunk(int offset) {
      return of(Internals.reference(object, offset));
    }

    @Override
    public int int32(int offset) {
      return Internals.int32(object, offset);
    }

    @Override
    public void copyWords(long offset, long[] into, int from, int count) {
      Internals.copyWords(object, offset, into, from, count);
    }
  }
}
