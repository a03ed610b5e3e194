package io.stackweave.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.probe.Probe;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The engine, with a probe that does what the test says. */
@Timeout(120)
class FakeProbeTest {
  private static final CaptureOptions WALL = CaptureOptions.parse("event=wall duration=1h");

  @BeforeAll
  static void loadTheUnwinder() {
    Probe.load(Settings.empty());
  }

  @Test
  void everyWeightIsCountedOrLost() {
    FakeProbe probe = new FakeProbe();
    try (Stackweave engine = engineOver(probe)) {
      long id = engine.start(WALL);
      probe.write(probe.silent(7, 5));
      probe.write(probe.silent(8, 11));
      probe.lost = 3;

      Capture capture = engine.stop(id);

      assertThat(capture.count()).isEqualTo(16);
      assertThat(capture.lost()).isEqualTo(3);
    }
  }

  @Test
  void aProcessThatEndsLeavesWhatWasReadAndANote() throws InterruptedException {
    FakeProbe probe = new FakeProbe();
    try (Stackweave engine = engineOver(probe)) {
      long id = engine.start(WALL);
      probe.write(probe.silent(7, 5));
      while (!probe.isEmpty()) {
        Thread.sleep(5);
      }
      probe.gone = true;

      Capture capture = engine.await(id);

      assertThat(capture.count()).isEqualTo(5);
      assertThat(capture.notes()).anyMatch(note -> note.startsWith("The profile ends early"));
    }
  }

  @Test
  void garbageInTheRingEndsACaptureAndNothingElse() {
    Random random = new Random(29);
    int refused = 0;
    for (int round = 0; round < 40; round++) {
      FakeProbe probe = new FakeProbe();
      try (Stackweave engine = engineOver(probe)) {
        long id = engine.start(WALL);
        byte[] noise = new byte[1024];
        random.nextBytes(noise);
        ByteBuffer batch = ByteBuffer.wrap(noise).order(ByteOrder.nativeOrder());
        // Ever more of it is sound, so that the rest gets further.
        batch.put(0, probe.silent(7, 1).putInt(8, noise.length).array(), 0, 16 * (round % 5));
        batch.putShort(12, (short) (round % 8)).putLong(176, random.nextInt(600));
        probe.write(batch);
        try {
          assertThat(engine.stop(id).render("collapsed")).isNotNull();
        } catch (IllegalStateException e) {
          assertThat(e).hasMessageContaining("samples are damaged");
          refused++;
        }
      }
    }
    assertThat(refused).isBetween(8, 39);
  }

  private static Stackweave engineOver(FakeProbe probe) {
    return Engines.open(probe, ProcessHandle.current().pid(), Settings.empty(), false);
  }
}
