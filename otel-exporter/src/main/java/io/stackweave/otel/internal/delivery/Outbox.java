package io.stackweave.otel.internal.delivery;

import io.stackweave.internal.definitions.Recording;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Recordings that wait to be sent, within a bound on their memory. Each one that is offered is, at
 * any time, counted as exactly one of queued, sent and dropped. The one being sent still counts as
 * queued, and is never pushed out. No method holds the lock while it waits.
 */
public final class Outbox {
  /** A consistent reading of the counters. */
  public record Counts(long sent, long queued, long dropped, long queuedBytes) {}

  private final long capacityBytes;
  private final Deque<Recording> waiting = new ArrayDeque<>();
  private @Nullable Recording sending;
  private long bytes;
  private long sent;
  private long dropped;
  private boolean overflowed;
  private boolean closing;

  Outbox(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  /**
   * Adds a recording, even one that alone exceeds the bound, and pushes out the oldest to make
   * room.
   *
   * @return false if it was dropped, because the outbox is closing
   */
  synchronized boolean offer(Recording recording) {
    if (closing) {
      dropped++;
      return false;
    }
    while (bytes + recording.bytes() > capacityBytes && !waiting.isEmpty()) {
      bytes -= waiting.remove().bytes();
      dropped++;
      overflowed = true;
    }
    waiting.add(recording);
    bytes += recording.bytes();
    notifyAll();
    return true;
  }

  /** Waits for the oldest recording. Null means that the outbox is closing and empty. */
  synchronized @Nullable Recording take() throws InterruptedException {
    while (waiting.isEmpty() && !closing) {
      wait();
    }
    sending = waiting.poll();
    overflowed = false;
    return sending;
  }

  /** Counts the recording that was taken last, unless it was given up meanwhile. */
  synchronized void finish(boolean accepted) {
    if (sending != null) {
      bytes -= sending.bytes();
      sending = null;
      sent += accepted ? 1 : 0;
      dropped += accepted ? 0 : 1;
    }
  }

  /** Whether a recording newer than the one being sent has been pushed out. */
  synchronized boolean overflowed() {
    return overflowed;
  }

  /** Waits that long, or until the outbox begins to close. */
  synchronized void pause(Duration duration) throws InterruptedException {
    long end = System.nanoTime() + duration.toNanos();
    for (long left = duration.toNanos(); left > 0 && !closing; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  synchronized void beginClosing() {
    closing = true;
    notifyAll();
  }

  synchronized boolean closing() {
    return closing;
  }

  /** Counts all that is left as dropped, and says how many that is. */
  synchronized long abandon() {
    long left = counts().queued();
    dropped += left;
    waiting.clear();
    sending = null;
    bytes = 0;
    return left;
  }

  synchronized Counts counts() {
    return new Counts(sent, waiting.size() + (sending == null ? 0L : 1L), dropped, bytes);
  }
}
