package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.VirtualRow;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns looks at unmounted threads into samples. A thread whose frozen frames are word for word as
 * they were has not run, so its wait is one sample that grows, as a platform thread's is. All
 * others are counted together. Only the next look tells which is which, so samples are added one
 * look late.
 */
final class LastingWaits {
  /** What one look makes one sample of. */
  record Entry(VirtualRow row, int stack, ThreadState state, @Nullable SpanLink span) {
    private void addTo(Collector collector, long time, long weight, long threadId) {
      collector.add(row, stack, time, weight, state);
      SpanLink link = span == null ? new SpanLink(0, 0, 0) : span;
      collector.tagLast(link.traceHigh(), link.traceLow(), link.span(), threadId);
    }
  }

  /** {@code sample} is the index of its own sample, or -1 while it has none. */
  private record Wait(Entry entry, long fingerprint, int sample) {}

  private Map<Long, Wait> before = new HashMap<>();
  private Map<Long, Wait> seen = new HashMap<>();
  private final Map<Entry, Long> counted = new LinkedHashMap<>();
  private final Map<Entry, Long> countedBefore = new LinkedHashMap<>();
  private long timeBefore;
  private long intervalsBefore;
  private long collectionsBefore;

  /** Threads that cannot be followed from look to look. */
  void count(Entry entry, long threads) {
    counted.merge(entry, threads, Long::sum);
  }

  void follow(long threadId, Entry entry, long fingerprint) {
    seen.put(threadId, new Wait(entry, fingerprint, -1));
  }

  /** Ends a look, which stands for some intervals. */
  void endLook(Collector collector, long now, long intervals, long collections) {
    // A collection changes the pointers in frames. A wait that was lasting is taken to go on.
    boolean moved = collections != collectionsBefore;
    before.forEach(
        (id, old) -> {
          Wait next = seen.get(id);
          boolean goesOn =
              next != null
                  && next.entry.equals(old.entry)
                  && (next.fingerprint == old.fingerprint || (moved && old.sample >= 0));
          int sample = old.sample;
          if (goesOn && sample < 0) {
            // A late look stands for many intervals, of which this wait may have had only the last.
            if (intervalsBefore > 1) {
              old.entry.addTo(collector, timeBefore, intervalsBefore - 1, 0);
            }
            old.entry.addTo(collector, timeBefore, 1, id);
            sample = collector.lastAdded();
          } else if (sample < 0) {
            countedBefore.merge(old.entry, 1L, Long::sum);
          }
          if (next != null && goesOn && sample >= 0) {
            collector.addWeight(sample, intervals);
            seen.put(id, new Wait(next.entry, next.fingerprint, sample));
          }
        });
    countedBefore.forEach(
        (entry, threads) -> entry.addTo(collector, timeBefore, threads * intervalsBefore, 0));
    countedBefore.clear();
    countedBefore.putAll(counted);
    counted.clear();
    before = seen;
    seen = new HashMap<>();
    timeBefore = now;
    intervalsBefore = intervals;
    collectionsBefore = collections;
  }

  /** Adds all that is still held, since the collector ends. */
  void settle(Collector collector) {
    endLook(collector, timeBefore, 0, collectionsBefore);
  }
}
