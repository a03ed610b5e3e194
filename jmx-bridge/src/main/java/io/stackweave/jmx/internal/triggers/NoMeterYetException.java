package io.stackweave.jmx.internal.triggers;

/**
 * A rule's meter is not there. That is no fault at first, since many appear with their first use.
 */
final class NoMeterYetException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  NoMeterYetException(String message) {
    super(message);
  }
}
