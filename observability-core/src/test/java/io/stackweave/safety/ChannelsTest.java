package io.stackweave.safety;

import static io.stackweave.safety.Scenes.asleep;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.testing.Jdk;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A capture gets a channel that others have had, and must find nothing of theirs in it. */
class ChannelsTest {
  private static final Object LOCK = new Object();

  @TestFactory
  Stream<DynamicTest> channels() {
    return Checks.in(Jdk.JDK17, ChannelsTest.class, "-Dstackweave.symbols.path=/nonexistent");
  }

  @Check
  static void aWallProfileAfterDumpsHasTheStuckThread(Stackweave stackweave) {
    asleep(daemon("stuck", ChannelsTest::stay));
    afterEveryChannelHasHad(stackweave, () -> stackweave.snapshot("stuck"), "stuck");
  }

  @Check
  static void aWallProfileAfterLockProfilesHasTheHolder(Stackweave stackweave) {
    asleep(daemon("holder", ChannelsTest::stayInLock));
    asleep(daemon("waiter", ChannelsTest::stayInLock));
    afterEveryChannelHasHad(
        stackweave, () -> profile(stackweave, "event=lock duration=10ms threads=waiter"), "holder");
  }

  private static void afterEveryChannelHasHad(
      Stackweave stackweave, Runnable capture, String thread) {
    // The probe forgets its threads when its last capture ends.
    long standing = stackweave.start(options("duration=10m threads=nobody"));
    for (int i = 0; i < ProbeCalls.CLIENT_CHANNELS; i++) {
      capture.run();
    }
    Capture wall = profile(stackweave, "event=wall duration=300ms interval=5ms threads=" + thread);
    stackweave.stop(standing);

    assertThat(weight(wall, thread, "ChannelsTest.stay")).isPositive().isEqualTo(wall.count());
    assertThat(Scenes.recording(wall).header().lost()).isZero();
  }

  private static void stayInLock() {
    synchronized (LOCK) {
      stay();
    }
  }

  private static void stay() {
    new Semaphore(0).acquireUninterruptibly();
  }
}
