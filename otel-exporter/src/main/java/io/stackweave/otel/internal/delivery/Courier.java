package io.stackweave.otel.internal.delivery;

import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import io.stackweave.internal.bridge.OtlpProfile;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.delivery.Outbox.Problem;
import io.stackweave.otel.internal.transport.Outcome;
import io.stackweave.otel.internal.transport.Outcome.Verdict;
import io.stackweave.otel.internal.transport.Transport;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and sends profiles in order, on a thread that starts with the first of them. Those who
 * hand one over only ever wait for the outbox's lock.
 */
public final class Courier {
  private static final long FIRST_BACKOFF_MILLIS = 500;
  private static final long MAX_BACKOFF_MILLIS = 8_000;
  private static final Duration WARNING_INTERVAL = Duration.ofMinutes(5);

  private final ExportSettings settings;
  private final ProfileResource resource;
  private final Outbox outbox;
  private volatile String lastError = "";
  private volatile Cause holdUp = Cause.NONE;
  private volatile long closeDeadlineNanos;
  private @Nullable Thread thread;
  private long nextWarningNanos = System.nanoTime();

  public Courier(ExportSettings settings, ProfileResource resource) {
    this.settings = settings;
    this.resource = resource;
    this.outbox =
        new Outbox(
            settings.queueBytes(),
            settings.destination().toString(),
            new Problem(
                Cause.QUEUE_FULL,
                "newer profiles filled the queue; raise " + setting("queue-size")));
  }

  public synchronized ExportStatus accept(OtlpProfile profile) {
    if (thread == null && !outbox.closing()) {
      Thread started = new Thread(null, this::run, "stackweave-export", 0, false);
      started.setDaemon(true);
      started.setContextClassLoader(Courier.class.getClassLoader());
      started.start();
      thread = started;
    }
    return withHoldUp(outbox.offer(profile));
  }

  public Optional<ExportStatus> statusOf(long captureId) {
    return outbox.statusOf(captureId).map(this::withHoldUp);
  }

  public Outbox.Counts counts() {
    return outbox.counts();
  }

  public String lastError() {
    return lastError;
  }

  /** Whether the latest attempt failed. */
  public boolean failing() {
    return holdUp != Cause.NONE;
  }

  public boolean closed() {
    return outbox.closing();
  }

  /** Sends what it can within the shutdown timeout, and drops the rest. */
  public void close() {
    Thread running;
    synchronized (this) {
      if (!outbox.closing()) {
        closeDeadlineNanos = System.nanoTime() + settings.shutdownTimeout().toNanos();
        outbox.beginClosing();
      }
      running = thread;
    }
    if (running == null) {
      return;
    }
    try {
      TimeUnit.NANOSECONDS.timedJoin(running, closeDeadlineNanos - System.nanoTime());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    long left = outbox.abandon();
    running.interrupt();
    if (left > 0 && !failing()) {
      record(
          left + " profiles were not sent before shutdown. Raise " + setting("shutdown-timeout"));
    }
  }

  private void run() {
    try (Transport transport = new Transport(settings.destination())) {
      for (OtlpProfile next = outbox.take(); next != null; next = outbox.take()) {
        outbox.finish(deliver(next, transport));
      }
    } catch (InterruptedException givenUp) {
      outbox.abandon();
    }
  }

  /** Returns null if all of it was accepted. */
  private @Nullable Problem deliver(OtlpProfile profile, Transport transport)
      throws InterruptedException {
    boolean onDemand = profile.capture().id() != 0;
    Problem first = null;
    try {
      Iterator<byte[]> requests =
          profile.requests(
              resource.attributes(profile.process()),
              Objects.requireNonNullElse(settings.threadAttributes(), onDemand));
      while (requests.hasNext() && (first == null || outbox.overflow() == null)) {
        Problem problem = deliver(requests.next(), transport);
        first = first == null ? problem : first;
      }
      return first;
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      String words = settings.destination().headers().redact(e.toString());
      holdUp = Cause.FAULT;
      report("A profile could not be sent: " + words);
      return new Problem(Cause.FAULT, words);
    }
  }

  private @Nullable Problem deliver(byte[] request, Transport transport)
      throws InterruptedException {
    for (long backoff = FIRST_BACKOFF_MILLIS;
        ;
        backoff = Math.min(2 * backoff, MAX_BACKOFF_MILLIS)) {
      boolean lastChance = outbox.closing();
      Outcome outcome = transport.send(request);
      holdUp =
          switch (outcome.verdict()) {
            case ACCEPTED -> Cause.NONE;
            case RETRY -> Cause.UNAVAILABLE;
            case REFUSED -> Cause.REJECTED;
          };
      if (!outcome.problem().isEmpty()) {
        report(outcome.problem());
      }
      if (outcome.verdict() != Verdict.RETRY) {
        return failing() ? new Problem(Cause.REJECTED, outcome.problem()) : null;
      }
      Duration asked = outcome.retryAfter();
      if (asked != null) {
        waitAsAsked(Math.max(asked.toNanos(), TimeUnit.MILLISECONDS.toNanos(FIRST_BACKOFF_MILLIS)));
      } else if (lastChance) {
        throw new InterruptedException("A collector that is down must not hold up the JVM's exit");
      } else {
        // The jitter keeps a fleet from coming back all at once.
        outbox.pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(backoff / 2, backoff)));
      }
      if (outbox.overflow() != null) {
        // Or one request that a proxy always cuts off would hold up all the others for good.
        return outbox.overflow();
      }
    }
  }

  private ExportStatus withHoldUp(ExportStatus status) {
    Cause cause = holdUp;
    return status.state() != State.QUEUED || cause == Cause.NONE
        ? status
        : new ExportStatus(
            status.captureId(),
            State.QUEUED,
            cause,
            status.message() + ". The last attempt failed: " + lastError);
  }

  private String setting(String option) {
    return settings.destination().sources().setting(option);
  }

  /** Closing does not shorten this wait: it gives up at once if the deadline comes first. */
  private void waitAsAsked(long nanos) throws InterruptedException {
    long end = System.nanoTime() + nanos;
    outbox.pause(Duration.ofNanos(nanos));
    if (outbox.closing() && end - closeDeadlineNanos >= 0) {
      throw new InterruptedException("The receiver will not be ready before the deadline");
    }
    TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
  }

  private void report(String problem) {
    record(problem);
    if (System.nanoTime() - nextWarningNanos >= 0) {
      nextWarningNanos = System.nanoTime() + WARNING_INTERVAL.toNanos();
      System.getLogger("io.stackweave.otel")
          .log(Level.WARNING, "Profile export to " + settings.destination() + ": " + problem);
    }
  }

  private void record(String problem) {
    lastError = Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + problem;
  }
}
