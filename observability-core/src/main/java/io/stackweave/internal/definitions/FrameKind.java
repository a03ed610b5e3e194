package io.stackweave.internal.definitions;

import java.util.Locale;

/** What kind of code a source frame ran. */
public enum FrameKind {
  INTERPRETED,
  COMPILED,
  NATIVE,
  KERNEL,
  STUB,
  GAP;

  public boolean isJava() {
    return this == INTERPRETED || this == COMPILED;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
