package io.stackweave.internal.store;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.output.RecordedCapture;
import java.util.ArrayList;
import java.util.List;

/**
 * The last finished captures, under a cap on their number and memory. A snapshot that was taken for
 * no stated reason is easily taken again, so it goes first, and never pushes out another kind.
 */
final class KeptCaptures {
  /** Of plain snapshots, and of all others. */
  private static final int KEPT_OF_A_KIND = 16;

  private final long limitBytes;

  /** In the order in which they finished. */
  private final List<RecordedCapture> captures = new ArrayList<>();

  KeptCaptures(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  List<RecordedCapture> all() {
    return captures;
  }

  long bytes() {
    long bytes = 0;
    for (RecordedCapture capture : captures) {
      bytes += capture.recording().bytes();
    }
    return bytes;
  }

  /** The newest is always kept. */
  void add(RecordedCapture newest) {
    boolean plain = isPlainSnapshot(newest);
    long room = limitBytes - newest.recording().bytes();
    if (count(plain) == KEPT_OF_A_KIND) {
      evictOldest(plain);
    }
    while (bytes() > room && count(true) > 0) {
      evictOldest(true);
    }
    while (!plain && bytes() > room && !captures.isEmpty()) {
      evictOldest(false);
    }
    captures.add(newest);
  }

  private int count(boolean plain) {
    int count = 0;
    for (RecordedCapture capture : captures) {
      count += isPlainSnapshot(capture) == plain ? 1 : 0;
    }
    return count;
  }

  private void evictOldest(boolean plain) {
    int oldest = 0;
    while (isPlainSnapshot(captures.get(oldest)) != plain) {
      oldest++;
    }
    captures.remove(oldest);
  }

  private static boolean isPlainSnapshot(Capture capture) {
    return capture.event() == Event.SNAPSHOT && capture.reason().isEmpty();
  }
}
