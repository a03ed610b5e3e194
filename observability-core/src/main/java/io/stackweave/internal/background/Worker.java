package io.stackweave.internal.background;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in order, on a supervised thread that exists only while there are some. Where no
 * thread can be started, the caller runs them. Thread-safe.
 */
public final class Worker {
  private static final long IDLE = TimeUnit.SECONDS.toNanos(30);

  private final Job job;
  private final String failure;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private boolean served;
  private boolean closed;

  /**
   * @param failure the words before the cause, when a task throws
   */
  public Worker(Job job, String failure) {
    this.job = job;
    this.failure = failure;
  }

  public synchronized int waiting() {
    return waiting.size();
  }

  /** Returns false if it is closed. */
  public boolean offer(Runnable task) {
    synchronized (this) {
      if (closed) {
        return false;
      }
      waiting.addLast(task);
      notifyAll();
      if (served) {
        return true;
      }
      served = true;
    }
    try {
      Daemons.start(job.thread(), () -> serve(IDLE));
    } catch (RuntimeException | Error noThread) {
      serve(0);
    }
    return true;
  }

  /** Takes no more tasks, and waits for those that it has. */
  public synchronized void close(Duration deadline) throws InterruptedException {
    closed = true;
    notifyAll();
    long end = System.nanoTime() + deadline.toNanos();
    for (long left = deadline.toNanos(); served && left > 0; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  private void serve(long idleNanos) {
    while (runNext(idleNanos)) {
      // No task, and so no capture, is held while the thread waits for the next.
    }
  }

  private boolean runNext(long idleNanos) {
    Runnable task = next(idleNanos);
    if (task != null) {
      job.attempt(failure, task);
    }
    return task != null;
  }

  private synchronized @Nullable Runnable next(long idleNanos) {
    long end = System.nanoTime() + idleNanos;
    for (long left = idleNanos;
        waiting.isEmpty() && !closed && left > 0;
        left = end - System.nanoTime()) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException | OutOfMemoryError interrupted) {
        // An application may interrupt every thread. The next task starts a new one.
        break;
      }
    }
    if (waiting.isEmpty()) {
      served = false;
      notifyAll();
    }
    return waiting.pollFirst();
  }
}
