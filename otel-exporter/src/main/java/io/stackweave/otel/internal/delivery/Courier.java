package io.stackweave.otel.internal.delivery;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.otlp.OtlpWriter;
import io.stackweave.otel.internal.config.ExportSettings;
import io.stackweave.otel.internal.config.ProfileResource;
import io.stackweave.otel.internal.transport.Outcome;
import io.stackweave.otel.internal.transport.Outcome.Verdict;
import io.stackweave.otel.internal.transport.Transport;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and sends recordings in order, on a thread that starts with the first of them. Those who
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
  private volatile boolean failing;
  private volatile long closeDeadlineNanos;
  private @Nullable Thread thread;
  private long nextWarningNanos = System.nanoTime();

  public Courier(ExportSettings settings, ProfileResource resource) {
    this.settings = settings;
    this.resource = resource;
    this.outbox = new Outbox(settings.queueBytes());
  }

  /** Returns false if the recording was dropped because the courier is closed. */
  public synchronized boolean accept(Recording recording) {
    if (thread == null && !outbox.closing()) {
      Thread started = new Thread(null, this::run, "stackweave-export", 0, false);
      started.setDaemon(true);
      started.setContextClassLoader(Courier.class.getClassLoader());
      started.start();
      thread = started;
    }
    return outbox.offer(recording);
  }

  public Outbox.Counts counts() {
    return outbox.counts();
  }

  public String lastError() {
    return lastError;
  }

  /** Whether the latest attempt failed. */
  public boolean failing() {
    return failing;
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
    if (left > 0 && !failing) {
      record(left + " profiles were not sent before shutdown. Raise export.shutdown-timeout");
    }
  }

  private void run() {
    try (Transport transport = new Transport(settings.destination())) {
      for (Recording next = outbox.take(); next != null; next = outbox.take()) {
        outbox.finish(deliver(next, transport));
      }
    } catch (InterruptedException givenUp) {
      outbox.abandon();
    }
  }

  private boolean deliver(Recording recording, Transport transport) throws InterruptedException {
    boolean onDemand = recording.header().id() != 0;
    boolean whole = true;
    try {
      Iterator<byte[]> requests =
          OtlpWriter.split(
              recording,
              resource.attributes(recording.header()),
              Objects.requireNonNullElse(settings.threadAttributes(), onDemand));
      while (requests.hasNext() && (whole || !outbox.overflowed())) {
        whole &= deliver(requests.next(), transport);
      }
      return whole;
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      failing = true;
      report(
          "A profile could not be sent: " + settings.destination().headers().redact(e.toString()));
      return false;
    }
  }

  private boolean deliver(byte[] request, Transport transport) throws InterruptedException {
    for (long backoff = FIRST_BACKOFF_MILLIS;
        ;
        backoff = Math.min(2 * backoff, MAX_BACKOFF_MILLIS)) {
      boolean lastChance = outbox.closing();
      Outcome outcome = transport.send(request);
      failing = outcome.verdict() != Verdict.ACCEPTED;
      if (!outcome.problem().isEmpty()) {
        report(outcome.problem());
      }
      if (outcome.verdict() != Verdict.RETRY) {
        return outcome.verdict() == Verdict.ACCEPTED;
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
      if (outbox.overflowed()) {
        // Or one request that a proxy always cuts off would hold up all the others for good.
        return false;
      }
    }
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
