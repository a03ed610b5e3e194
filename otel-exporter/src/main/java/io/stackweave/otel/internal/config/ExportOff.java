package io.stackweave.otel.internal.config;

import io.stackweave.ExportStatus.Cause;

/** The settings are valid, and say that nothing is to be sent. */
public final class ExportOff extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final Cause why;

  ExportOff(Cause why, String message) {
    super(message);
    this.why = why;
  }

  public Cause why() {
    return why;
  }
}
