package io.stackweave.internal.bridge;

import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.background.Supervisor;

/** A downstream module's background thread, as Stackweave's supervisor knows it. Thread-safe. */
public final class Supervised {
  private final Job job;

  public Supervised(Job job) {
    this.job = job;
  }

  /** For work that belongs to no open Stackweave: its failures are only logged. */
  public static Supervised alone(String thread) {
    return new Supervised(new Supervisor(Clock.SYSTEM).job(thread));
  }

  public String thread() {
    return job.thread();
  }

  /**
   * Starts the thread, as a daemon.
   *
   * @throws IllegalStateException if the process is at its limit of threads, or near it
   */
  public Thread start(Runnable body) {
    return Daemons.start(job.thread(), body);
  }

  /** See {@link Job#attempt}. */
  public boolean attempt(String what, Runnable task) {
    return job.attempt(what, task);
  }

  /** See {@link Job#failed}. */
  public long failed(String what, Throwable cause) {
    return job.failed(what, cause);
  }

  public void worked() {
    job.worked();
  }

  public long failures() {
    return job.failures();
  }

  public boolean failing() {
    return job.failing();
  }
}
