package io.stackweave.internal.session;

import io.stackweave.Stackweave;

/** Lets a test keep the walker's thread from the ring, or break it. */
public final class HeldWalker {
  private HeldWalker() {}

  public static void during(Stackweave stackweave, Runnable task) {
    ((Engine) stackweave).onWalker(sessions -> task.run());
  }

  /** Throws from a session, as a fault in the engine would. */
  public static void failNextTurn(Stackweave stackweave, Error failure) {
    Session broken =
        new Session() {
          @Override
          public void start() {}

          @Override
          public long tick() {
            throw failure;
          }

          @Override
          public void end() {
            throw failure;
          }

          @Override
          public void fail(Throwable cause) {}
        };
    ((Engine) stackweave).onWalker(sessions -> sessions.start(broken));
  }
}
