package io.stackweave.internal.probe;

/** The probe's process has ended, or the probe has hung up. */
public final class LinkLostException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  LinkLostException(String message, Throwable cause) {
    super(message, cause);
  }
}
