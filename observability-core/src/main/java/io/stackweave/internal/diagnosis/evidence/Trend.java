package io.stackweave.internal.diagnosis.evidence;

import io.stackweave.internal.definitions.vitals.Series;
import org.jspecify.annotations.Nullable;

/** How one counter went during the look. One that was not read is 0 throughout. */
public final class Trend {
  private static final int PARTS = 3;

  private final @Nullable Series series;

  Trend(@Nullable Series series) {
    this.series = series;
  }

  public boolean isKnown() {
    return series != null;
  }

  public long first() {
    return series == null ? 0 : series.first();
  }

  public long last() {
    return series == null ? 0 : series.last();
  }

  public long increase() {
    return last() - first();
  }

  public long spanNanos() {
    return series == null ? 0 : series.spanNanos();
  }

  public double perSecond() {
    return series == null ? 0 : series.perSecond();
  }

  /** For a total of time: its share of the look. */
  public double share() {
    return perSecond() / 1e9;
  }

  /** The last value's share of another counter's, or 0 if that is not known. */
  public double of(Trend limit) {
    return limit.last() <= 0 ? 0 : (double) last() / limit.last();
  }

  /**
   * Whether it grew in each third of the look, by at least a third of its mean pace. What warms up
   * or fills a pool grows at first and then stops.
   */
  public boolean growsSteadily() {
    if (series == null || series.size() <= PARTS || increase() <= 0) {
      return false;
    }
    for (int part = 0; part < PARTS; part++) {
      if (at(series, part + 1) - at(series, part) < (double) increase() / PARTS / 3) {
        return false;
      }
    }
    return true;
  }

  private static long at(Series series, int parts) {
    long time = series.timeNanos(0) + series.spanNanos() * parts / PARTS;
    int index = 0;
    while (index + 1 < series.size() && series.timeNanos(index + 1) <= time) {
      index++;
    }
    if (index + 1 == series.size()) {
      return series.last();
    }
    double part =
        (double) (time - series.timeNanos(index))
            / (series.timeNanos(index + 1) - series.timeNanos(index));
    return series.value(index) + Math.round(part * (series.value(index + 1) - series.value(index)));
  }
}
