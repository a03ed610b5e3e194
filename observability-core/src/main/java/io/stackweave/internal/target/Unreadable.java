package io.stackweave.internal.target;

/**
 * Memory cannot be read, or does not hold what it should. It is expected, so it has no stack trace.
 */
public final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unreadable() {
    super("The memory cannot be read, or does not hold what it should", null, false, false);
  }

  /** Checks a size or count that was read from memory which may have been freed. */
  public static int within(long value, long min, long max) {
    if (value < min || value > max) {
      throw new Unreadable();
    }
    return (int) value;
  }
}
