package io.stackweave.otel.internal.delivery;

import io.stackweave.Capture;
import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import io.stackweave.internal.bridge.OtlpProfile;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Outbox.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Has profiles sent in order, on a thread that starts with the first of them and outlives any
 * fault. Those who hand one over only ever wait for a lock.
 */
public final class Courier {
  /** Made in advance, for a fault that leaves no memory to describe it. */
  private static final Problem UNTOLD = new Problem(Cause.FAULT, "the exporter failed");

  private static final String NOT_SENT = "A profile could not be sent: ";

  private final ExportSettings settings;
  private final Supervised supervised;
  private final StoreLedger ledger = new StoreLedger();
  private final Outbox outbox;
  private final Troubles troubles;
  private final Delivery delivery;
  private @Nullable Thread thread;

  public Courier(ExportSettings settings, ProfileResource resource, Supervised supervised) {
    this.supervised = supervised;
    this.settings = settings;
    String destination = settings.destination().toString();
    Problem full =
        new Problem(
            Cause.QUEUE_FULL, "newer profiles filled the queue; raise " + setting("queue-size"));
    outbox = new Outbox(settings.queueBytes(), destination, full);
    troubles = new Troubles(destination);
    delivery = new Delivery(settings, resource, outbox, ledger, troubles);
  }

  /**
   * Queues a capture, unless that very capture is queued or has been sent.
   *
   * @param continuous whether continuous mode is sampling the capture's event now
   */
  public synchronized ExportStatus accept(Capture capture, boolean continuous) {
    Optional<ExportStatus> earlier =
        outbox.statusOf(capture).filter(status -> status.state() != State.REFUSED);
    ExportStatus status = earlier.orElseGet(() -> outbox.offer(ledger.admit(capture, continuous)));
    if (thread == null && !outbox.closing()) {
      start();
    }
    return withTrouble(status);
  }

  public Optional<ExportStatus> statusOf(long captureId) {
    return outbox.statusOf(captureId).map(this::withTrouble);
  }

  public Outbox.Counts counts() {
    return outbox.counts();
  }

  public String lastError() {
    return troubles.lastError();
  }

  /** Whether the latest attempt failed. */
  public boolean failing() {
    return troubles.current() != Cause.NONE;
  }

  public boolean closed() {
    return outbox.closing();
  }

  /** What is left out of the profiles, for the status. */
  public Optional<String> omission() {
    List<String> names = delivery.leftOut();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Export leaves out the resource attributes "
                + String.join(", ", names)
                + "; if the store has room for them, raise "
                + setting("resource-limit"));
  }

  /** Sends what it can within the shutdown timeout, and drops the rest. */
  public void close() {
    Thread running;
    long deadline;
    synchronized (this) {
      deadline = outbox.beginClosing(settings.shutdownTimeout());
      running = thread;
    }
    try {
      if (running != null) {
        TimeUnit.NANOSECONDS.timedJoin(running, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    abandon();
    if (running != null) {
      running.interrupt();
    }
  }

  /** If it cannot, the next profile tries again. */
  private void start() {
    try {
      thread = supervised.start(this::run);
    } catch (IllegalStateException noThread) {
      troubles.report(Cause.FAULT, String.valueOf(noThread.getMessage()));
    }
  }

  private void run() {
    long restNanos = 0;
    for (boolean more = true; more; ) {
      try {
        outbox.pause(Duration.ofNanos(restNanos));
        restNanos = 0;
        more = sendNext();
      } catch (InterruptedException e) {
        // Unless we gave up, it is an application that interrupts every thread it can find.
        more = !outbox.closing();
        restNanos = more && outbox.sending() ? recover(e) : 0;
      } catch (Throwable fault) {
        restNanos = recover(fault);
      }
    }
    supervised.attempt("Export did not close: ", this::abandon);
    supervised.attempt("Export did not close: ", delivery::close);
  }

  /** Returns false if the outbox is closing and empty. */
  private boolean sendNext() throws InterruptedException {
    OtlpProfile next = outbox.take();
    if (next != null) {
      outbox.finish(delivery.send(next));
      supervised.worked();
    }
    return next != null;
  }

  /**
   * Drops the profile that is being sent, and returns how long to rest. It throws nothing: the
   * application's handler of uncaught exceptions may well exit.
   */
  private long recover(Throwable fault) {
    Throwable told = fault;
    try {
      Problem problem = UNTOLD;
      try {
        problem =
            new Problem(Cause.FAULT, settings.destination().headers().redact(fault.toString()));
        told = new IllegalStateException(problem.words());
        told.setStackTrace(fault.getStackTrace());
        troubles.record(Cause.FAULT, NOT_SENT + problem.words());
        delivery.close();
      } finally {
        outbox.finish(problem);
      }
    } catch (Throwable heapStillFull) {
      // The profile has been counted as dropped, and the supervisor hears of the first fault.
    }
    return supervised.failed(NOT_SENT, told);
  }

  private void abandon() {
    long left = outbox.abandon();
    if (left > 0 && !failing()) {
      troubles.record(
          Cause.NONE,
          left + " profiles were not sent before shutdown. Raise " + setting("shutdown-timeout"));
    }
  }

  private ExportStatus withTrouble(ExportStatus status) {
    Cause cause = troubles.current();
    return status.state() != State.QUEUED || cause == Cause.NONE
        ? status
        : new ExportStatus(
            status.captureId(),
            State.QUEUED,
            cause,
            status.message() + ". The last attempt failed: " + troubles.lastError());
  }

  private String setting(String option) {
    return settings.destination().sources().setting(option);
  }
}
