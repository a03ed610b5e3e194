package io.stackweave.jmx.internal.meters;

import org.jspecify.annotations.Nullable;

/**
 * What one meter showed, with times in seconds.
 *
 * @param level a gauge's value, or the number of active tasks
 * @param count of all events so far, as is {@code total}
 * @param step null unless the meter counts by steps, and then what it has of recent events
 */
public record Figures(
    Kind kind, double level, double count, double total, double max, @Nullable Step step) {
  public enum Kind {
    GAUGE,
    COUNTER,
    TIMER,
    FUNCTION_TIMER,
    TASKS
  }

  /** The last whole step, and which it is. */
  public record Step(long number, double seconds, double count, double total) {}

  static Figures ofGauge(double value) {
    return new Figures(Kind.GAUGE, value, 0, 0, value, null);
  }

  static Figures ofEvents(Kind kind, double count, double total, double max) {
    return new Figures(kind, 0, count, total, max, null);
  }
}
