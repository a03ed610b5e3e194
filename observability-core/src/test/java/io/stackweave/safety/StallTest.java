package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.recording;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureSummary;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.session.HeldWalker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.StrippedJdk;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The watchdog sees a JVM that has stopped. */
class StallTest {
  /** The loop runs as compiled by C2, which leaves it no safepoint under Serial GC. */
  private static final String[] SERIAL = {
    "-XX:+UseSerialGC",
    "-XX:Tier3DelayOn=100000",
    "-XX:Tier4LoadFeedback=100000",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,*StallTest::countedLoop",
    "-XX:CompileCommand=BackgroundCompilation,*StallTest::countedLoop,false"
  };

  private static volatile long sink;
  private static int lineBeforeLoop;

  @TestFactory
  Stream<DynamicTest> on17() {
    return Checks.in(Jdk.JDK17, StallTest.class, SERIAL);
  }

  @TestFactory
  Stream<DynamicTest> on25() {
    return Checks.in(Jdk.JDK25, StallTest.class, SERIAL);
  }

  @Test
  void aLibjvmWithoutSymbolsHasTheSameStalls() {
    List<String> flags = new ArrayList<>(List.of(SERIAL));
    flags.add(StrippedJdk.flag(Jdk.JDK25));
    Command checks =
        Checks.command(Jdk.JDK25, StallTest.class, flags.toArray(String[]::new))
            .with("aWalkerThatComputesIsNoStall", "theThreadThatDoesNotStopIsNamed");
    assertThat(checks.run())
        .contains("passed aWalkerThatComputesIsNoStall", "passed theThreadThatDoesNotStopIsNamed");
  }

  @Test
  void aJvmThatNeverResumesLeavesAFile(@TempDir Path folder) throws IOException {
    try (Child child = Jdk.JDK21.main(List.of(SERIAL), NeverResumes.class, folder).start()) {
      child.awaitOutput("stalling");
      Path file = folder.resolve("stall-" + child.process().pid() + ".txt");
      await("the file", () -> readIfThere(file).contains("looper"));
      assertThat(Files.readString(file))
          .matches(
              "Java has not run for \\d+ ms. Threads that have not stopped:\n(.*\n)*"
                  + "\"looper\" tid=\\d+ pc=0x\\p{XDigit}+ \\[generated code]\\+0x\\p{XDigit}+\n");
    }
  }

  private static String readIfThere(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException notYet) {
      return "";
    }
  }

  @Test
  void aSuspendedProcessIsNoStall() throws IOException, InterruptedException {
    try (Child child = Jdk.JDK21.main(List.of("-XX:+UseSerialGC"), Suspended.class).start()) {
      child.awaitOutput("collecting");
      for (int i = 0; i < 2; i++) {
        Command.of("bash", "-c", "kill -STOP " + child.process().pid()).run();
        Thread.sleep(1500);
        Command.of("bash", "-c", "kill -CONT " + child.process().pid()).run();
        Thread.sleep(400);
      }
      child.process().getOutputStream().close();
      assertThat(child.awaitSuccess()).contains("stalls: []");
    }
  }

  @Check
  static void aCountedLoopIsNamedWithItsLine() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("stall");
    try (Stackweave stackweave = watching("100ms", folder.toString())) {
      BlockingQueue<Capture> stalls = stallsOf(stackweave);
      int rounds = roundsFor(Duration.ofSeconds(1));
      Duration held;
      Capture stall;
      // The watchdog is native, and runs by the system's clock. A round in which it or this thread
      // had to wait long for a core shows nothing of it, and is repeated.
      int round = 0;
      long waited;
      do {
        long waitedBefore = millisWaitedForACore();
        long start = System.nanoTime();
        Thread looper = startLoop(rounds);
        System.gc();
        held = Duration.ofNanos(System.nanoTime() - start);
        looper.join();
        waited = millisWaitedForACore() - waitedBefore;
        stall = next(stalls, "\"looper\"");
      } while (waited > 150 && ++round < 5);
      Definitions definitions = recording(stall).definitions();

      assertThat(stall.notes())
          .contains("The JVM was waiting for these threads to reach a safepoint: \"looper\".");
      assertThat(stall.reason()).matches("stall: Java did not run for \\d{3,} ms");
      assertThat(stall.duration()).isBetween(held.dividedBy(2), held.plusMillis(200));
      assertThat(Scenes.samples(stall, "looper"))
          .isNotEmpty()
          .allSatisfy(
              sample -> {
                Frame leaf = definitions.frame(sample.context());
                assertThat(leaf.name()).endsWith("StallTest.countedLoop");
                assertThat(leaf.source().line()).isBetween(lineBeforeLoop + 5, lineBeforeLoop + 6);
              });
      assertThat(stacks(stall, "main")).contains("Checks.main");
      assertThat(stackweave.capture(stall.id())).isEqualTo(stall);
      assertThat(stall.render("text")).contains("countedLoop(StallTest.java:");
    }
    assertThat(folder).isEmptyDirectory();
    Files.delete(folder);
  }

  @Check
  static void theThreadThatDoesNotStopIsNamed() throws InterruptedException {
    try (Stackweave stackweave = watching("100ms", "target")) {
      BlockingQueue<Capture> stalls = stallsOf(stackweave);
      Thread looper = startLoop(roundsFor(Duration.ofSeconds(1)));
      System.gc();
      looper.join();
      assertThat(next(stalls, "\"looper\"").notes())
          .contains("The JVM was waiting for these threads to reach a safepoint: \"looper\".");
    }
  }

  @Check
  static void aLongCollectionShowsTheCollector() throws InterruptedException {
    Object[] chain = null;
    for (int i = 0; i < 8_000_000; i++) {
      chain = new Object[] {chain};
    }
    try (Stackweave stackweave = watching("50ms", "target")) {
      BlockingQueue<Capture> stalls = stallsOf(stackweave);
      // However fast the machine is, the chain gets long enough.
      for (int round = 0; round < 10 && stackweave.captures().isEmpty(); round++) {
        for (int i = 0; i < round * 200_000; i++) {
          chain = new Object[] {chain};
        }
        System.gc();
        HeldWalker.during(stackweave, () -> {});
      }
      Capture stall = next(stalls, "\"VM Thread\"");
      assertThat(stall.notes()).anyMatch(note -> note.startsWith("Every Java thread had stopped"));
      assertThat(stacks(stall, "VM Thread")).contains("VMThread::");
    } finally {
      Reference.reachabilityFence(chain);
    }
  }

  @Check(order = -1)
  static void aBusyWalkerAmongShortCollectionsIsNoStall() {
    try (Stackweave stackweave = watching("800ms", "target")) {
      spin("collector", StallTest::collectAndRest);
      HeldWalker.during(
          stackweave,
          () -> {
            for (long start = System.nanoTime(); System.nanoTime() - start < 1_600_000_000L; ) {
              LockSupport.parkNanos(10_000_000);
            }
          });
      stackweave.snapshot("main");
      assertThat(stackweave.captures()).extracting(CaptureSummary::reason).containsExactly("");
    }
  }

  @Check(order = -1)
  static void aWalkerThatComputesIsNoStall() {
    try (Stackweave stackweave = watching("800ms", "target")) {
      HeldWalker.during(
          stackweave,
          () -> {
            for (long start = System.nanoTime(); System.nanoTime() - start < 1_600_000_000L; ) {
              Thread.onSpinWait();
            }
          });
      stackweave.snapshot("main");
      assertThat(stackweave.captures()).extracting(CaptureSummary::reason).containsExactly("");
    }
  }

  /** Of the threads that time a stall. */
  private static long millisWaitedForACore() {
    long nanos = 0;
    for (String stat : Scenes.kernelThreads()) {
      if (stat.matches("(?s)\\d+ \\((java|stackweave-(hang|walk\\w*))\\).*")) {
        String schedule =
            readIfThere(Path.of("/proc/self/task", stat.split(" ", 2)[0], "schedstat"));
        nanos += schedule.isEmpty() ? 0 : Long.parseLong(schedule.split(" ", -1)[1]);
      }
    }
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }

  private static void collectAndRest() throws InterruptedException {
    long start = System.nanoTime();
    System.gc();
    TimeUnit.NANOSECONDS.sleep(2 * (System.nanoTime() - start));
  }

  private static Stackweave watching(String threshold, String folder) {
    return Stackweave.open(settings("stall.threshold", threshold, "output-dir", folder));
  }

  private static BlockingQueue<Capture> stallsOf(Stackweave stackweave) {
    BlockingQueue<Capture> stalls = new LinkedBlockingQueue<>();
    stackweave.addListener(
        new CaptureListener() {
          @Override
          public void stallCaptured(Capture capture) {
            stalls.add(capture);
          }
        });
    return stalls;
  }

  /** A busy machine may have stalls of its own. */
  private static Capture next(BlockingQueue<Capture> stalls, String noted)
      throws InterruptedException {
    List<String> seen = new ArrayList<>();
    for (Capture stall; (stall = stalls.poll(20, TimeUnit.SECONDS)) != null; ) {
      if (stall.notes().toString().contains(noted)) {
        return stall;
      }
      seen.addAll(stall.notes());
    }
    throw new AssertionError("No stall with " + noted + ", only " + seen);
  }

  private static int roundsFor(Duration time) {
    markLine();
    for (int i = 0; i < 20_000; i++) {
      sink = countedLoop(200);
    }
    long start = Scenes.cpuNanos(Thread.currentThread());
    sink = countedLoop(2_000_000);
    long each = Scenes.cpuNanos(Thread.currentThread()) - start;
    return (int) Math.min(Integer.MAX_VALUE - 100, time.toNanos() * 2_000_000 / each);
  }

  private static Thread startLoop(int rounds) {
    Thread looper = daemon("looper", () -> sink = countedLoop(rounds));
    await("the loop", () -> Scenes.cpuNanos(looper) > 20_000_000);
    return looper;
  }

  private static void markLine() {
    lineBeforeLoop = new Throwable().getStackTrace()[0].getLineNumber();
  }

  private static long countedLoop(int rounds) {
    long value = 1;
    for (int i = 0; i < rounds; i++) {
      value = Long.MAX_VALUE / (Long.MAX_VALUE / (Long.MAX_VALUE / (value | 1) | 1) | 1) + i;
    }
    return value;
  }

  static final class NeverResumes {
    public static void main(String[] arguments) {
      try (Stackweave stackweave = watching("100ms", arguments[0])) {
        int rounds = roundsFor(Duration.ofMinutes(1));
        System.out.println("stalling: " + stackweave.status());
        startLoop(rounds);
        System.gc();
      }
    }

    private NeverResumes() {}
  }

  /** Is at a safepoint most of the time, so that it is suspended in one. */
  static final class Suspended {
    public static void main(String[] arguments) throws IOException {
      try (Stackweave stackweave = watching("1s", "target")) {
        spin(
            "collector",
            () -> {
              System.gc();
              Thread.sleep(3);
            });
        System.out.println("collecting");
        assertThat(System.in.read()).isNegative();
        Scenes.endThreads();
        // On a busy machine a collection can be a real stall, but one shorter than a suspension.
        Stream<Duration> stalls =
            stackweave.captures().stream().map(row -> stackweave.await(row.id()).duration());
        System.out.println("stalls: " + stalls.filter(time -> time.toMillis() >= 1500).toList());
      }
    }

    private Suspended() {}
  }
}
