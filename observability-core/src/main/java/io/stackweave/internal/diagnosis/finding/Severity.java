package io.stackweave.internal.diagnosis.finding;

import java.util.Locale;

/** How sure and how bad a finding is. */
public enum Severity {
  /** The JVM, or some of its work, has stopped or soon will. */
  CRITICAL,
  WARNING,
  /** Worth knowing, or only suspected. A healthy JVM may have these. */
  NOTE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
