package io.stackweave.internal.session;

import io.stackweave.Stackweave;
import io.stackweave.internal.aggregate.UnnamedRecording;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.walker.stack.Place;

/** Lets a test keep the walker's thread from the ring, or break it. */
public final class HeldWalker {
  private HeldWalker() {}

  public static void during(Stackweave stackweave, Runnable task) {
    ((Engine) stackweave).onWalker(sessions -> task.run());
  }

  /** Hands the naming thread a period that throws when it is named. */
  public static void failNaming(Stackweave stackweave, Error failure) {
    ((Engine) stackweave)
        .finisher()
        .finishPeriod(
            new UnnamedRecording() {
              @Override
              public long bytes() {
                return 0;
              }

              @Override
              public Recording name(Place.NativeNames names) {
                throw failure;
              }
            });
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
