package io.stackweave.otel.internal.delivery;

import io.stackweave.Capture;
import io.stackweave.ExportStatus;
import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import io.stackweave.internal.bridge.OtlpProfile;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Profiles that wait to be sent, within a bound on their memory, and what became of the last ones.
 * Each one that is offered is, at any time, counted as exactly one of queued, sent and dropped. The
 * one being sent still counts as queued, and is never pushed out. No method holds the lock while it
 * waits.
 */
public final class Outbox {
  private static final int REMEMBERED = 1_000;

  /** A consistent reading of the counters. */
  public record Counts(long sent, long queued, long dropped, long queuedBytes) {}

  /** Why a profile is not, or not yet, sent. */
  record Problem(Cause cause, String words) {}

  private record Remembered(CaptureKey key, ExportStatus status) {}

  private final long capacityBytes;
  private final String destination;
  private final Problem full;
  private final Deque<OtlpProfile> waiting = new ArrayDeque<>();
  private final Map<Long, Remembered> statuses = new LinkedHashMap<>();
  private @Nullable OtlpProfile sending;
  private long bytes;
  private long sent;
  private long dropped;
  private boolean overflowed;
  private boolean closing;
  private long closeDeadlineNanos;

  Outbox(long capacityBytes, String destination, Problem full) {
    this.capacityBytes = capacityBytes;
    this.destination = destination;
    this.full = full;
  }

  /** Adds a profile, even one that alone exceeds the bound, and pushes out the oldest for it. */
  synchronized ExportStatus offer(OtlpProfile profile) {
    if (closing) {
      dropped++;
      return remember(
          profile, State.REFUSED, Cause.CLOSED, "was not queued: the exporter is closed");
    }
    while (bytes + profile.bytes() > capacityBytes && !waiting.isEmpty()) {
      drop(waiting.remove(), full);
      overflowed = true;
    }
    waiting.add(profile);
    bytes += profile.bytes();
    notifyAll();
    return remember(profile, State.QUEUED, Cause.NONE, "is queued for " + whereTo(profile));
  }

  /** Waits for the oldest profile. Null means that the outbox is closing and empty. */
  synchronized @Nullable OtlpProfile take() throws InterruptedException {
    while (waiting.isEmpty() && !closing) {
      wait();
    }
    sending = waiting.poll();
    overflowed = false;
    return sending;
  }

  /** Counts the profile that was taken last, unless it was given up meanwhile. */
  synchronized void finish(@Nullable Problem problem) {
    OtlpProfile finished = sending;
    sending = null;
    if (finished != null && problem != null) {
      drop(finished, problem);
    } else if (finished != null) {
      bytes -= finished.bytes();
      sent++;
      remember(finished, State.SENT, Cause.NONE, "was sent to " + whereTo(finished));
    }
  }

  /** Set if a profile newer than the one being sent has been pushed out. */
  synchronized @Nullable Problem overflow() {
    return overflowed ? full : null;
  }

  /** Waits that long, or until the outbox begins to close. */
  synchronized void pause(Duration duration) throws InterruptedException {
    long end = System.nanoTime() + duration.toNanos();
    for (long left = duration.toNanos(); left > 0 && !closing; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  /** Closing does not shorten this wait: it gives up at once if its deadline comes first. */
  void sleepUntil(long nanos) throws InterruptedException {
    pause(Duration.ofNanos(nanos - System.nanoTime()));
    synchronized (this) {
      if (closing && nanos - closeDeadlineNanos >= 0) {
        throw new InterruptedException("The receiver will not be ready before the deadline");
      }
    }
    TimeUnit.NANOSECONDS.sleep(nanos - System.nanoTime());
  }

  synchronized boolean sending() {
    return sending != null;
  }

  /** Returns the deadline, which the first call sets. */
  synchronized long beginClosing(Duration timeout) {
    if (!closing) {
      closeDeadlineNanos = System.nanoTime() + timeout.toNanos();
      closing = true;
      notifyAll();
    }
    return closeDeadlineNanos;
  }

  synchronized boolean closing() {
    return closing;
  }

  /** Counts all that is left as dropped, and says how many that is. */
  synchronized long abandon() {
    long left = counts().queued();
    Problem closed = new Problem(Cause.CLOSED, "the exporter was closed first");
    finish(closed);
    while (!waiting.isEmpty()) {
      drop(waiting.remove(), closed);
    }
    return left;
  }

  synchronized Counts counts() {
    return new Counts(sent, waiting.size() + (sending == null ? 0L : 1L), dropped, bytes);
  }

  synchronized Optional<ExportStatus> statusOf(long captureId) {
    return Optional.ofNullable(statuses.get(captureId)).map(Remembered::status);
  }

  /** Of that very capture, and not of another cut of it. */
  synchronized Optional<ExportStatus> statusOf(Capture capture) {
    return Optional.ofNullable(statuses.get(capture.id()))
        .filter(known -> known.key().equals(CaptureKey.of(capture)))
        .map(Remembered::status);
  }

  private String whereTo(OtlpProfile profile) {
    return destination
        + (profile.apart()
            ? ", under a profile type that begins with capture_, since other profiles cover its"
                + " time"
            : "");
  }

  private void drop(OtlpProfile profile, Problem problem) {
    bytes -= profile.bytes();
    dropped++;
    remember(profile, State.REFUSED, problem.cause(), "was not sent: " + problem.words());
  }

  /** Periods all have the id 0, so nobody can ask for one. */
  private ExportStatus remember(OtlpProfile profile, State state, Cause cause, String words) {
    long id = profile.capture().id();
    ExportStatus status = new ExportStatus(id, state, cause, "Capture " + id + " " + words);
    if (id != 0) {
      statuses.remove(id);
      statuses.put(id, new Remembered(CaptureKey.of(profile.capture()), status));
      if (statuses.size() > REMEMBERED) {
        statuses.remove(statuses.keySet().iterator().next());
      }
    }
    return status;
  }
}
