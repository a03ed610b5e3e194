package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.testing.EmulatedJdk;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A stall on an emulated AArch64 machine, for scripts/aarch64/test. */
@EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
class EmulatedStallTest {
  /** C2 leaves the loop no safepoint under Serial GC. It compiles nothing else, to save time. */
  private static final List<String> FLAGS =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:Tier4InvocationThreshold=1000000000",
          "-XX:Tier4CompileThreshold=1000000000",
          "-XX:Tier4BackEdgeThreshold=1000000000",
          "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=CompileThresholdScaling,*Stalling::countedLoop,0.000001",
          "-XX:CompileCommand=dontinline,*Stalling::countedLoop",
          "-XX:CompileCommand=BackgroundCompilation,*Stalling::countedLoop,false",
          "-Dstackweave.symbols.path=/none");

  @Test
  void aCountedLoopIsNamedWithItsLine(@TempDir Path folder) {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    assertThat(jdk.boot(folder, jdk.main(FLAGS, Stalling.class)).run())
        .contains("The JVM was waiting for these threads to reach a safepoint: \"looper\".")
        .containsPattern("countedLoop\\(EmulatedStallTest.java:\\d+\\)");
  }

  static final class Stalling implements CaptureListener {
    private static final int TRIAL_ROUNDS = 2_000_000;
    private static volatile long sink;

    private final BlockingQueue<Capture> stalls = new LinkedBlockingQueue<>();

    public static void main(String[] arguments) throws InterruptedException {
      for (int i = 0; i < 20_000; i++) {
        sink = countedLoop(200);
      }
      long start = System.nanoTime();
      sink = countedLoop(TRIAL_ROUNDS);
      int rounds = (int) (8e9 * TRIAL_ROUNDS / (System.nanoTime() - start));
      try (Stackweave stackweave =
          Stackweave.open(Settings.empty().with("stall.threshold", "2s"))) {
        Stalling listener = new Stalling();
        stackweave.addListener(listener);
        new Thread(() -> sink = countedLoop(rounds), "looper").start();
        Thread.sleep(500);
        System.gc();
        Capture stall = listener.stalls.take();
        System.out.println(stall.notes() + stall.render("text"));
      }
    }

    @Override
    public void stallCaptured(Capture capture) {
      if (capture.notes().toString().contains("\"looper\"")) {
        stalls.add(capture);
      }
    }

    private static long countedLoop(int rounds) {
      long value = 1;
      for (int i = 0; i < rounds; i++) {
        value = Long.MAX_VALUE / (Long.MAX_VALUE / (value | 1) | 1) + i;
      }
      return value;
    }
  }
}
