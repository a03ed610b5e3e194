package io.stackweave.internal.capture;

import io.stackweave.internal.target.SampleRecord;

/** What takes the records of one channel. All its methods run on the walker's thread. */
interface Session {
  void accept(KnownThread thread, SampleRecord record);

  /** A thread has started, or may have a new name. */
  default void onNamed(KnownThread thread) {}

  /**
   * Does what is due, and returns when it next wants to be called, on the clock of {@link
   * System#nanoTime}.
   */
  long tick(long now);

  /** Tells readers of something that happened while it ran. */
  void note(String note);

  /** Ends it with what it has. */
  void end();

  /** Sampling has been stopped under it. */
  default void fail(Throwable cause) {}
}
