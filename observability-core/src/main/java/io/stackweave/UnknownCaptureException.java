package io.stackweave;

/** Refuses an id that names no kept capture. The message lists the ones that are kept. */
public final class UnknownCaptureException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public UnknownCaptureException(String message) {
    super(message);
  }
}
