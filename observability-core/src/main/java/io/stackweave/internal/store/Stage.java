package io.stackweave.internal.store;

import io.stackweave.internal.background.Problems;
import io.stackweave.internal.background.Worker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Runs tasks in order on a thread of its own, and drops those that may be when too much waits. */
final class Stage {
  /** Periods that wait for slow symbols or a slow listener. More are dropped, and counted. */
  private static final int MAX_WAITING = 64;

  private final Worker worker;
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

  Stage(Worker worker, Backlog backlog) {
    this.worker = worker;
    this.backlog = backlog;
  }

  /** Queues a task that must not be dropped. */
  void execute(Runnable task) {
    if (!worker.offer(task)) {
      throw new IllegalStateException("Stackweave is closed");
    }
  }

  /** Queues a task that holds so many bytes, unless too much waits already. */
  void offer(long bytes, Runnable task) {
    int waiting = worker.waiting();
    if (waiting >= MAX_WAITING
        || (waiting > 1 && backlog.bytes.get() + bytes > backlog.limitBytes)) {
      backlog.drop();
      return;
    }
    Runnable counted =
        () -> {
          backlog.bytes.addAndGet(-bytes);
          task.run();
        };
    backlog.bytes.addAndGet(bytes);
    worker.offer(counted);
  }

  void close(Duration deadline) throws InterruptedException {
    worker.close(deadline);
  }
}
