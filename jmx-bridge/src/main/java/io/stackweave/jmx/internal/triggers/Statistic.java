package io.stackweave.jmx.internal.triggers;

import io.stackweave.jmx.internal.meters.Figures;
import java.util.List;
import java.util.Locale;

/** The figure that a rule takes from its meters. */
enum Statistic {
  VALUE,
  MAX,
  MEAN,
  RATE,
  COUNT,
  ACTIVE;

  /** Those that a kind of meter has. The first is its usual one. */
  static List<Statistic> of(Figures.Kind kind) {
    return switch (kind) {
      case GAUGE -> List.of(VALUE, MAX);
      case COUNTER -> List.of(RATE, COUNT);
      case TIMER -> List.of(MAX, MEAN, RATE, COUNT);
      case FUNCTION_TIMER -> List.of(MEAN, RATE, COUNT);
      case TASKS -> List.of(MAX, ACTIVE);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
