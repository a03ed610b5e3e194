package io.stackweave.internal.heap.copy;

import java.util.Optional;

/** No frozen copy could be made or kept. A heap dump would still work, with a long pause. */
public final class NoCopyException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  /** The fastest and slowest that a heap dump of small objects is written. */
  private static final long FAST_BYTES_PER_SECOND = 600 << 20, SLOW_BYTES_PER_SECOND = 150 << 20;

  private static final String CURE = ". A heap dump would do, but would stop the application for ";

  /** The bytes are those that the process has in memory. */
  NoCopyException(String reason, long bytes) {
    super(
        reason
            + CURE
            + "about "
            + pause(bytes)
            + ". To allow that, use the command: heap PID --allow-pause");
  }

  /** The reason without the cure, also from a failed capture, which keeps only the message. */
  public static Optional<String> reasonIn(Exception failure) {
    String message = String.valueOf(failure.getMessage());
    return Optional.of(message.indexOf(CURE))
        .filter(at -> at > 0)
        .map(at -> message.substring(0, at));
  }

  private static String pause(long bytes) {
    long least = bytes / FAST_BYTES_PER_SECOND;
    long most = bytes / SLOW_BYTES_PER_SECOND + 1;
    return least == 0 ? most + " s or less" : least + " to " + most + " s";
  }
}
