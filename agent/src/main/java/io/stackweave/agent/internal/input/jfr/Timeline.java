package io.stackweave.agent.internal.input.jfr;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import java.util.Arrays;

/**
 * Samples in bounded memory. Past a limit, those of one thread, stack and state that lie close
 * together become one, and the grain of time grows until they fit. No weight is lost.
 */
final class Timeline {
  static final int MOST_SAMPLES = 1 << 20;

  private static final ThreadState[] STATES = ThreadState.values();
  private static final int STATE_BITS = 3;

  /** As powers of two of nanoseconds: 17 ms, and more than any recording lasts. */
  private static final int FINEST_GRAIN = 24, COARSEST_GRAIN = 62;

  /** Numbers each pair of a context, and a location with a state. */
  private final ContextTree series = new ContextTree();

  private final long startNanos;
  private final long durationNanos;

  /** By series: its newest sample's index plus one. */
  private int[] newest = new int[64];

  /** By sample: the time since the start, the weight and the series. */
  private long[] times = new long[1024];

  private long[] weights = new long[1024];
  private int[] seriesOf = new int[1024];
  private int size;
  private int limit = MOST_SAMPLES;
  private int grain;

  Timeline(long startNanos, long durationNanos, boolean keepsTimes) {
    grain = keepsTimes ? 0 : COARSEST_GRAIN;
    this.startNanos = startNanos;
    this.durationNanos = durationNanos;
  }

  int size() {
    return size;
  }

  /** How far a sample's time may be off; 0 if none is. */
  long grainNanos() {
    return grain == 0 ? 0 : Math.min(durationNanos, 1L << grain);
  }

  /** A number for the samples that are alike but for their time and weight. */
  @SuppressWarnings("EnumOrdinal") // The code never leaves this object.
  int series(int location, int context, ThreadState state) {
    int id = series.child(context, location << STATE_BITS | state.ordinal());
    if (id == newest.length) {
      newest = Arrays.copyOf(newest, 2 * id);
    }
    return id;
  }

  /** Throws {@link ArithmeticException} if a weight overflows. */
  void add(long timeNanos, int id, long weight) {
    put(Math.max(0, Math.min(durationNanos - 1, timeNanos - startNanos)), id, weight);
    if (size == limit) {
      coarsen();
    }
  }

  Sample get(int index) {
    int id = seriesOf[index];
    int value = series.value(id);
    return new Sample(
        startNanos + times[index],
        value >>> STATE_BITS,
        series.parent(id),
        weights[index],
        STATES[value & ((1 << STATE_BITS) - 1)],
        null,
        0);
  }

  /** The indexes in order of time. */
  int[] order() {
    // Each key is a time above an index. The times of a long recording lose their lowest bits.
    int indexBits = Integer.SIZE - Integer.numberOfLeadingZeros(size);
    int dropped = Math.max(0, indexBits + 1 - Long.numberOfLeadingZeros(durationNanos));
    long[] keys = new long[size];
    for (int index = 0; index < size; index++) {
      times[index] = times[index] >> dropped << dropped;
      keys[index] = times[index] >> dropped << indexBits | index;
    }
    Arrays.sort(keys);
    int[] order = new int[size];
    for (int at = 0; at < size; at++) {
      order[at] = (int) (keys[at] & ((1L << indexBits) - 1));
    }
    return order;
  }

  private void put(long time, int id, long weight) {
    int last = newest[id] - 1;
    if (grain > 0 && last >= 0 && times[last] >> grain == time >> grain) {
      times[last] = Math.min(times[last], time);
      weights[last] = Math.addExact(weights[last], weight);
      return;
    }
    if (size == times.length) {
      times = Arrays.copyOf(times, 2 * size);
      weights = Arrays.copyOf(weights, 2 * size);
      seriesOf = Arrays.copyOf(seriesOf, 2 * size);
    }
    times[size] = time;
    weights[size] = weight;
    seriesOf[size] = id;
    newest[id] = ++size;
  }

  private void coarsen() {
    // Where most samples differ, no grain would make room.
    while (size > limit / 2 && series.size() < limit / 2 && grain < COARSEST_GRAIN) {
      grain = Math.max(FINEST_GRAIN, grain + 2);
      int count = size;
      size = 0;
      Arrays.fill(newest, 0);
      for (int index = 0; index < count; index++) {
        put(times[index], seriesOf[index], weights[index]);
      }
    }
    limit = size > limit / 2 ? 2 * limit : limit;
  }
}
