package io.stackweave.internal.session;

import io.stackweave.internal.host.Daemons;
import io.stackweave.internal.host.Problems;
import io.stackweave.internal.probe.ProbeCalls;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * The one thread that drives the probe. Others hand it tasks. While idle it waits with no timer.
 */
final class WalkerThread implements Executor {
  /** How long a caller waits for it. */
  static final Duration DEADLINE = Duration.ofSeconds(60);

  private final Sessions sessions;
  private final Problems problems;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Thread thread = Daemons.create("stackweave-walker", this::serve);
  private volatile boolean closed;
  private volatile int tid;
  private volatile long finalCpuNanos;

  WalkerThread(Sessions sessions, Problems problems) {
    this.sessions = sessions;
    this.problems = problems;
  }

  /** Queues a task, and does not wait. */
  @Override
  public synchronized void execute(Runnable task) {
    if (closed) {
      throw new IllegalStateException("Stackweave is closed");
    }
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    tasks.add(task);
    LockSupport.unpark(thread);
  }

  /** Waits for a task's result, and throws what it threw. */
  <T> T call(Supplier<T> task) {
    return Daemons.await(
        CompletableFuture.supplyAsync(task, this), DEADLINE, "Stackweave's walker");
  }

  void run(Runnable task) {
    Daemons.await(CompletableFuture.runAsync(task, this), DEADLINE, "Stackweave's walker");
  }

  long cpuNanos() {
    return tid == 0 ? finalCpuNanos : Math.max(finalCpuNanos, ProbeCalls.threadCpuTime(tid));
  }

  /** Runs the tasks that wait, ends every session, and stops. */
  void close(Duration deadline) throws InterruptedException {
    synchronized (this) {
      closed = true;
    }
    LockSupport.unpark(thread);
    thread.join(deadline.toMillis());
  }

  private void serve() {
    tid = ProbeCalls.currentTid();
    try {
      while (!closed || !tasks.isEmpty()) {
        turn();
      }
    } finally {
      finalCpuNanos = cpuNanos();
      tid = 0;
      try {
        sessions.endAll();
      } catch (RuntimeException | Error e) {
        abandon(e);
      }
    }
  }

  private void abandon(Throwable cause) {
    try {
      sessions.abandon(cause);
      problems.report("Sampling failed, and the running captures were ended: " + cause);
    } catch (OutOfMemoryError stillFull) {
      // Sampling has stopped, and this thread must live to serve the next request.
    }
  }

  private void turn() {
    try {
      Runnable task = tasks.poll();
      if (task != null) {
        task.run();
      }
      long wait = sessions.tick();
      // An application that interrupts every thread must not make this one spin.
      Thread.interrupted();
      if (tasks.isEmpty() && !closed) {
        if (wait == Sessions.IDLE) {
          LockSupport.park(this);
        } else {
          LockSupport.parkNanos(this, wait);
        }
      }
    } catch (RuntimeException | Error e) {
      abandon(e);
    }
  }
}
