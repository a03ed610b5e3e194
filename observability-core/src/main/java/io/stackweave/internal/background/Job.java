package io.stackweave.internal.background;

import io.stackweave.internal.host.room.ShortageException;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The failures of one background thread, for its {@link Supervisor}. Thread-safe. */
public final class Job {
  private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(30);

  /** A failure after this long without one begins a new series. */
  private static final long QUIET = TimeUnit.MINUTES.toNanos(5);

  private final String thread;
  private final Clock clock;
  private long failures;
  private long failedAt;
  private long failedAtMillis;
  private long wait;
  private String what = "";
  private @Nullable Throwable cause;
  private boolean failing;
  private boolean logged;

  Job(String thread, Clock clock) {
    this.thread = thread;
    this.clock = clock;
  }

  public String thread() {
    return thread;
  }

  public synchronized long failures() {
    return failures;
  }

  /** Whether nothing has worked since the last failure. */
  public synchronized boolean failing() {
    return failing;
  }

  /**
   * Runs a task, and lets nothing that it throws reach the application's handler of uncaught
   * exceptions, which may well exit. Returns whether it worked.
   */
  public boolean attempt(String what, Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      failed(what, e);
      return false;
    }
    worked();
    return true;
  }

  /**
   * Returns how many nanoseconds to wait before the next attempt. It throws nothing, even when the
   * heap is full. A cause that passes through several hands counts once.
   *
   * @param what the words before the cause, as in "Sampling failed: "
   */
  @SuppressWarnings("ReferenceEquality") // The very same one, not a similar one.
  public long failed(String what, Throwable cause) {
    long next;
    synchronized (this) {
      // With a full heap the JVM throws one error again and again.
      if (cause == this.cause
          && failing
          && !(cause instanceof OutOfMemoryError && clock.now() - failedAt >= wait)) {
        return wait;
      }
      boolean newSeries = failures == 0 || clock.now() - failedAt > QUIET;
      if (newSeries) {
        wait = FIRST_WAIT;
      } else if (clock.now() - failedAt >= wait / 2) {
        // Several pieces of work that fail together wait together.
        wait = Math.min(LONGEST_WAIT, 2 * wait);
      }
      logged &= !newSeries;
      failures++;
      failing = true;
      failedAt = clock.now();
      failedAtMillis = System.currentTimeMillis();
      this.what = what;
      this.cause = cause;
      next = wait;
    }
    log();
    return next;
  }

  /** The work goes on. */
  public void worked() {
    synchronized (this) {
      if (!failing) {
        return;
      }
      failing = false;
    }
    log();
  }

  synchronized String statusLine() {
    return description()
        + " ("
        + thread
        + ", "
        + (failures == 1 ? "at " : failures + " failures, the last at ")
        + Instant.ofEpochSecond(failedAtMillis / 1000)
        + (failing ? "; it will try again)" : "; it has resumed)");
  }

  private synchronized String description() {
    return what + Daemons.explain(Objects.requireNonNull(cause));
  }

  /** The logger is asked for only now, since that starts the host's logging. */
  private void log() {
    Throwable toLog;
    synchronized (this) {
      if (logged) {
        return;
      }
      logged = true;
      toLog = cause;
    }
    try {
      System.getLogger("io.stackweave")
          .log(
              System.Logger.Level.WARNING,
              description()
                  + " ("
                  + thread
                  + "). Stackweave tries again by itself, and counts further failures in its"
                  + " status.",
              toLog instanceof ShortageException ? null : toLog);
    } catch (RuntimeException | Error heapStillFull) {
      synchronized (this) {
        logged = false;
      }
    }
  }
}
