package io.stackweave.internal.store;

import io.stackweave.internal.host.Daemons;
import io.stackweave.internal.host.Problems;
import java.time.Duration;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Runs tasks in order on a thread of its own, and drops those that may be when too much waits. */
final class Stage {
  /** Periods that wait for slow symbols or a slow listener. More are dropped, and counted. */
  private static final int MAX_WAITING = 64;

  private final ThreadPoolExecutor thread;
  private final Backlog backlog;

  /** What waits in all stages together. */
  static final class Backlog {
    private static final String DROPPED = "Periods or announcements dropped: ";

    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong dropped = new AtomicLong();
    private final long limitBytes;
    private final Problems problems;

    Backlog(long limitBytes, Problems problems) {
      this.limitBytes = limitBytes;
      this.problems = problems;
    }

    private void drop() {
      problems.report(
          DROPPED,
          DROPPED + dropped.incrementAndGet() + ", behind slow symbols or a slow listener.");
    }
  }

  Stage(String threadName, Backlog backlog) {
    thread = Daemons.inOrder(threadName);
    this.backlog = backlog;
  }

  /** Queues a task that must not be dropped. */
  void execute(Runnable task) {
    thread.execute(task);
  }

  /** Queues a task that holds so many bytes, unless too much waits already. */
  void offer(long bytes, Runnable task) {
    int waiting = thread.getQueue().size();
    if (waiting >= MAX_WAITING
        || (waiting > 1 && backlog.bytes.get() + bytes > backlog.limitBytes)) {
      backlog.drop();
    } else if (!thread.isShutdown()) {
      backlog.bytes.addAndGet(bytes);
      thread.execute(
          () -> {
            backlog.bytes.addAndGet(-bytes);
            task.run();
          });
    }
  }

  void close(Duration deadline) throws InterruptedException {
    thread.shutdown();
    thread.awaitTermination(deadline.toNanos(), TimeUnit.NANOSECONDS);
  }
}
