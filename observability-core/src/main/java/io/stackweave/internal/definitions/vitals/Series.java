package io.stackweave.internal.definitions.vitals;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of one counter, in order of time. It has at least one, and never changes. */
public final class Series {
  private final long[] times;
  private final long[] values;

  private Series(long[] times, long[] values) {
    this.times = times;
    this.values = values;
  }

  public int size() {
    return times.length;
  }

  /** Since the epoch. */
  public long timeNanos(int index) {
    return times[index];
  }

  public long value(int index) {
    return values[index];
  }

  public long first() {
    return values[0];
  }

  public long last() {
    return values[values.length - 1];
  }

  /** The last value less the first. */
  public long increase() {
    return last() - first();
  }

  /** The time from the first value to the last, which may be less than the capture's. */
  public long spanNanos() {
    return times[times.length - 1] - times[0];
  }

  /** The increase in a second; 0 for a single value. */
  public double perSecond() {
    return spanNanos() == 0 ? 0 : increase() * 1e9 / spanNanos();
  }

  /** The values from one time to another, both included, or null if there are none. */
  @Nullable Series between(long fromNanos, long toNanos) {
    Builder part = new Builder();
    for (int i = 0; i < times.length; i++) {
      if (times[i] >= fromNanos && times[i] <= toNanos) {
        part.add(times[i], values[i]);
      }
    }
    return part.size == 0 ? null : part.build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Series that
        && Arrays.equals(times, that.times)
        && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(times) + Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Arrays.toString(values) + " at " + Arrays.toString(times);
  }

  /** Keeps at most {@link #MAX_POINTS} values, evenly spread, with the first and the last. */
  static final class Builder {
    static final int MAX_POINTS = 2048;

    private long[] times = new long[4];
    private long[] values = new long[4];
    private int size;
    private long leastStep;

    /** A value that is older than the last one is dropped. */
    void add(long time, long value) {
      if (size > 0 && time < times[size - 1]) {
        return;
      }
      boolean tooClose = size > 1 && times[size - 1] - times[size - 2] < leastStep;
      if (tooClose || (size > 0 && time == times[size - 1])) {
        size--;
      } else if (size == MAX_POINTS) {
        halve();
      } else if (size == times.length) {
        times = Arrays.copyOf(times, 2 * size);
        values = Arrays.copyOf(values, 2 * size);
      }
      times[size] = time;
      values[size++] = value;
    }

    private void halve() {
      size /= 2;
      for (int i = 0; i < size; i++) {
        times[i] = times[2 * i];
        values[i] = values[2 * i];
      }
      leastStep = (times[size - 1] - times[0]) / size;
    }

    Series build() {
      return new Series(Arrays.copyOf(times, size), Arrays.copyOf(values, size));
    }
  }
}
