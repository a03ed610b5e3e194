package io.stackweave;

/** Hears of captures, on one of Stackweave's threads. It should return quickly. */
public interface CaptureListener {
  /** A capture has finished and is kept under its id. That includes stall captures. */
  default void captureFinished(Capture capture) {}

  /** Continuous mode has ended a period, for one event. The capture has id 0 and is not listed. */
  default void periodEnded(Capture capture) {}

  /** The JVM has resumed after a stall. Follows {@link #captureFinished} for the same capture. */
  default void stallCaptured(Capture capture) {}
}
