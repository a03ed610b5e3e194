package io.stackweave.otel.internal.delivery;

import io.stackweave.Capture;
import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import io.stackweave.internal.bridge.OtlpProfile;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Outbox.Problem;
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

  private final ExportSettings settings;
  private final StoreLedger ledger = new StoreLedger();
  private final Outbox outbox;
  private final Troubles troubles;
  private final Delivery delivery;
  private @Nullable Thread thread;

  public Courier(ExportSettings settings, ProfileResource resource) {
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

  private void start() {
    try {
      Thread started = new Thread(null, this::run, "stackweave-export", 0, false);
      started.setDaemon(true);
      started.setContextClassLoader(Courier.class.getClassLoader());
      started.start();
      thread = started;
    } catch (OutOfMemoryError noThread) {
      troubles.report(
          Cause.FAULT,
          "No thread could be started; the next profile tries again. Raise ulimit -u or the"
              + " container's limit on processes");
    }
  }

  private void run() {
    try (delivery) {
      int faults = 0;
      for (boolean more = true; more; ) {
        try {
          if (faults > 0) {
            delivery.backOff(faults - 1);
          }
          more = sendNext();
          faults = 0;
        } catch (InterruptedException e) {
          if (outbox.closing()) {
            abandon();
            return;
          }
          // Some applications interrupt every thread that they can find.
          recover(e);
        } catch (Throwable fault) {
          faults++;
          recover(fault);
        }
      }
    }
  }

  /** Returns false if the outbox is closing and empty. */
  private boolean sendNext() throws InterruptedException {
    OtlpProfile next = outbox.take();
    if (next != null) {
      outbox.finish(delivery.send(next));
    }
    return next != null;
  }

  /** Nothing may reach the application's handler of uncaught exceptions, which may well exit. */
  private void recover(Throwable fault) {
    Problem problem = UNTOLD;
    try {
      delivery.close();
      if (outbox.sending()) {
        problem =
            new Problem(Cause.FAULT, settings.destination().headers().redact(fault.toString()));
        troubles.report(Cause.FAULT, "A profile could not be sent: " + problem.words());
      }
    } catch (Throwable another) {
      // The profile is still counted as dropped, below.
    }
    try {
      outbox.finish(problem);
    } catch (Throwable another) {
      // It has been counted; only its own status could not be made.
    }
  }

  private void abandon() {
    long left = outbox.abandon();
    if (left > 0 && !failing()) {
      troubles.record(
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
