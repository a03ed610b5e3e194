package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.threads.MutexOwners;
import io.stackweave.internal.threads.SystemCall;
import org.jspecify.annotations.Nullable;

/** A thread's wait for a pthread mutex, seen from outside as a sleep on the mutex's futex. */
final class MutexWait implements SeenWait {
  private final ProbeCalls probe;
  private final KnownThread thread;
  private final long[] sleep;
  private final SystemCall call;
  private final MutexOwners mutexes;

  private MutexWait(
      ProbeCalls probe, KnownThread thread, long[] sleep, SystemCall call, MutexOwners mutexes) {
    this.probe = probe;
    this.thread = thread;
    this.sleep = sleep;
    this.call = call;
    this.mutexes = mutexes;
  }

  /**
   * Null unless the thread waits for a mutex.
   *
   * @param sleep what the probe has last seen of this thread
   */
  static @Nullable MutexWait of(
      ProbeCalls probe, KnownThread thread, long[] sleep, MutexOwners mutexes) {
    SystemCall call = futexCall(probe, thread, sleep);
    return call != null && mutexes.ownerOfAwaited(call) != 0
        ? new MutexWait(probe, thread, sleep, call, mutexes)
        : null;
  }

  private static @Nullable SystemCall futexCall(
      ProbeCalls probe, KnownThread thread, long[] sleep) {
    return probe.futexSleep(thread.slot, thread.serial, sleep) == 0 ? null : Sleep.of(sleep).call();
  }

  @Override
  public Object lock() {
    return call.arguments()[0];
  }

  @Override
  public String lockName() {
    return "pthread_mutex_t";
  }

  @Override
  public ThreadState state() {
    return ThreadState.BLOCKED;
  }

  @Override
  public boolean goesOn() {
    SystemCall now = futexCall(probe, thread, sleep);
    return now != null && now.arguments()[0] == call.arguments()[0];
  }

  @Override
  public @Nullable Owner owner() {
    int tid = mutexes.ownerOfAwaited(call);
    return tid <= 0 ? null : new Owner(0, tid);
  }
}
