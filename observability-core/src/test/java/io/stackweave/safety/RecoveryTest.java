package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.internal.session.DrivenClock;
import io.stackweave.internal.session.HeldWalker;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LogLines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A fault in a background thread is logged once and shown, and the work resumes. */
class RecoveryTest {
  private static final Duration PERIOD = Duration.ofSeconds(10);

  @TestFactory
  Stream<DynamicTest> faults() {
    return Checks.in(Jdk.JDK17, RecoveryTest.class, "-Xmx64m", "-XX:+UseSerialGC");
  }

  private static DrivenClock continuous() {
    return new DrivenClock(
        settings(
            "continuous.enabled",
            "true",
            "continuous.cpu-interval",
            "1ms",
            "stall.threshold",
            "1h",
            "output-dir",
            "target"));
  }

  private static Supervised job(Stackweave stackweave, String thread) {
    return Diagnostics.of(stackweave).supervise("stackweave-" + thread);
  }

  private static void awaitSamples(Stackweave stackweave) {
    String name = "busy-" + System.nanoTime();
    spin(name);
    await("samples", () -> weight(stackweave.recent(Event.CPU, Duration.ofHours(1), ""), name) > 0);
  }

  private static boolean watchesForStalls() {
    return Scenes.kernelThreads().stream().anyMatch(stat -> stat.contains("(stackweave-hang"));
  }

  @Check
  static void theWalkerBeginsItsStandingWorkAnew() {
    DrivenClock clock = continuous();
    try (Stackweave stackweave = clock.stackweave();
        LogLines log = new LogLines("io.stackweave")) {
      for (Duration wait : List.of(Duration.ofMillis(250), Duration.ofMillis(500))) {
        HeldWalker.failNextTurn(stackweave, new OutOfMemoryError("injected"));
        await("the failure", () -> job(stackweave, "walker").failing() && !watchesForStalls());
        clock.advance(wait.minusMillis(1));
        assertThat(Diagnostics.of(stackweave).statistics().ringCapacityBytes()).isZero();
        assertThat(stackweave.continuous()).isTrue();
        assertThat(stackweave.status()).contains("OutOfMemoryError: injected", "will try again");
        clock.advance(Duration.ofMillis(1));
        await("the recovery", () -> !job(stackweave, "walker").failing() && watchesForStalls());
      }
      awaitSamples(stackweave);
      assertThat(stackweave.status()).contains("2 failures", "it has resumed");
      assertThat(log.lines()).singleElement().asString().contains("Sampling failed", "injected");
    }
  }

  @Check
  static void namingGoesOnWithTheNextPeriod() {
    try (Stackweave stackweave = continuous().stackweave();
        LogLines log = new LogLines("io.stackweave")) {
      HeldWalker.failNaming(stackweave, new StackOverflowError("injected"));
      HeldWalker.failNaming(stackweave, new StackOverflowError("injected"));
      awaitSamples(stackweave);
      await(
          "the recovery",
          () ->
              stackweave.status().contains("stackweave-symbols, 2 failures")
                  && !job(stackweave, "symbols").failing());
      assertThat(log.lines()).singleElement().asString().contains("was lost", "injected");
    }
  }

  @Check
  static void aListenerThatThrowsKeepsNothingFromTheOthers() {
    DrivenClock clock = continuous();
    try (Stackweave stackweave = clock.stackweave();
        LogLines log = new LogLines("io.stackweave")) {
      AtomicInteger calls = new AtomicInteger();
      for (int i = 0; i < 2; i++) {
        stackweave.addListener(
            new CaptureListener() {
              @Override
              public void periodEnded(Capture period) {
                if (calls.incrementAndGet() == 1) {
                  throw new OutOfMemoryError("injected");
                }
              }
            });
      }
      clock.advance(PERIOD);
      clock.advance(PERIOD);
      await("both periods", () -> calls.get() == 4 && !job(stackweave, "events").failing());
      assertThat(job(stackweave, "events").failures()).isOne();
      assertThat(log.lines()).singleElement().asString().contains("listener threw", "injected");
    }
  }

  @Check
  static void aLaterSnapshotNeedsNoFileDescriptor(Stackweave stackweave) throws Exception {
    Scenes.asleep(spin("parked", LockSupport::park));
    loadEveryClass();
    stackweave.snapshot("");
    stackweave.snapshot("");
    long before = Natives.setLimit(Natives.OPEN_FILES, 0);
    Capture snapshot;
    try {
      snapshot = stackweave.snapshot("");
    } finally {
      Natives.setLimit(Natives.OPEN_FILES, before);
    }
    assertThat(Scenes.stacks(snapshot, "parked")).contains("LockSupport.park");
    assertThat(snapshot.notes()).anyMatch(note -> note.contains("ulimit -n"));
  }

  /** They are in folders here, not in an open jar, and so need a descriptor to be loaded. */
  private static void loadEveryClass() throws Exception {
    Path root =
        Path.of(Stackweave.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(root.resolve("io"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        String name = root.relativize(file).toString().replace(".class", "").replace('/', '.');
        Class.forName(name, false, Stackweave.class.getClassLoader());
      }
    }
  }

  /** An error that reached the handler of uncaught exceptions would end this JVM. */
  @Check(order = 1)
  static void aHeapThatWasFullForAWhileEndsNothing() throws InterruptedException {
    try (Stackweave stackweave =
            Stackweave.open(
                settings(
                    "continuous.enabled",
                    "true",
                    "continuous.period",
                    "100ms",
                    "continuous.cpu-interval",
                    "1ms"));
        LogLines log = new LogLines("io.stackweave")) {
      awaitSamples(stackweave);
      Supervised walker = job(stackweave, "walker");
      assertThat(walker.failures()).isZero();
      Thread.sleep(1);
      Object[] held = null;
      while (walker.failures() == 0) {
        for (int size = 1 << 16; size > 0; size >>= 4) {
          try {
            while (true) {
              Object[] more = new Object[size];
              more[0] = held;
              held = more;
            }
          } catch (OutOfMemoryError full) {
            // On to smaller pieces.
          }
        }
        Thread.sleep(200);
      }
      held = null;
      await("the recovery", () -> !walker.failing());
      awaitSamples(stackweave);
      assertThat(log.lines()).filteredOn(line -> line.contains("stackweave-walker")).hasSize(1);
    }
  }
}
