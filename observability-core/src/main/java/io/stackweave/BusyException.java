package io.stackweave;

/** Refuses a capture because another one holds the profiler. The message names that one. */
public final class BusyException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public BusyException(String message) {
    super(message);
  }
}
