package io.stackweave.internal.capture;

import io.stackweave.Stackweave;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;

/** Lets a test keep the walker's thread from the ring, or break it. */
public final class HeldWalker {
  private HeldWalker() {}

  public static void during(Stackweave stackweave, Runnable task) {
    ((Engine) stackweave).machinery().run(task);
  }

  /** Throws from a session, as a fault in the engine would. */
  public static void failNextTurn(Stackweave stackweave, Error failure) {
    Machinery machinery = ((Engine) stackweave).machinery();
    Session broken =
        new Session() {
          @Override
          public void accept(KnownThread thread, SampleRecord record) {}

          @Override
          public long tick(long now) {
            throw failure;
          }

          @Override
          public void note(String note) {}

          @Override
          public void end() {
            throw failure;
          }
        };
    machinery.run(() -> machinery.sampler.open(Channel.STALL, broken, ProbeCalls.SNAPSHOT, 0));
  }
}
