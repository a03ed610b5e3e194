package io.stackweave.jmx.internal.triggers;

import java.util.Locale;

/** The figure that a rule takes from its meters. */
enum Statistic {
  VALUE,
  MAX,
  MEAN,
  RATE,
  COUNT,
  ACTIVE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
