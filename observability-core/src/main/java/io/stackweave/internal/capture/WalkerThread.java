package io.stackweave.internal.capture;

import io.stackweave.internal.probe.ProbeCalls;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The one thread that drives the probe. Others hand it tasks. While idle it waits with no timer.
 */
final class WalkerThread {
  private final Sampler sampler;
  private final Consumer<String> problems;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Thread thread = Daemons.create("stackweave-walker", this::run);
  private volatile boolean closed;
  private volatile int tid;
  private volatile long finalCpuNanos;

  WalkerThread(Sampler sampler, Consumer<String> problems) {
    this.sampler = sampler;
    this.problems = problems;
  }

  synchronized <T> CompletableFuture<T> submit(Supplier<T> task) {
    if (closed) {
      throw new IllegalStateException("Stackweave is closed");
    }
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    return CompletableFuture.supplyAsync(
        task,
        queued -> {
          tasks.add(queued);
          LockSupport.unpark(thread);
        });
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

  private void run() {
    tid = ProbeCalls.currentTid();
    try {
      while (!closed || !tasks.isEmpty()) {
        turn();
      }
    } finally {
      finalCpuNanos = cpuNanos();
      tid = 0;
      try {
        sampler.endAll();
      } catch (RuntimeException | Error e) {
        abandon(e);
      }
    }
  }

  private void abandon(Throwable cause) {
    try {
      sampler.abandon(cause);
      problems.accept("Sampling failed, and the running captures were ended: " + cause);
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
      long wait = sampler.tick();
      // An application that interrupts every thread must not make this one spin.
      Thread.interrupted();
      if (tasks.isEmpty() && !closed) {
        if (wait < 0) {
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
