package io.stackweave.internal.session;

/**
 * Something that keeps the probe active. Making one starts nothing: {@link Sessions} does. All its
 * methods run on the walker's thread.
 */
interface Session {
  /** What {@link #tick} returns when the session wants to be ended. */
  long OVER = -1;

  void start();

  /** Does what is due, and returns within how many nanoseconds it wants the next call. */
  long tick();

  /** Ends it with what it has. */
  void end();

  /** Ends it with nothing, after one of its methods has thrown or sampling has been stopped. */
  void fail(Throwable cause);
}
