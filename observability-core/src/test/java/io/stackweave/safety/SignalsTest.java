package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.burn;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.session.HeldWalker;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import one.profiler.AsyncProfiler;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Stackweave shares signals with other tools, and with threads that want none. */
class SignalsTest {
  private static final int FIRST_CHOICE = 57;

  /** The JDK takes this one when a file channel is first used. */
  private static final int JDK_CHANNELS = 62;

  private static final String IN_HANDLER =
      "[gap: no answer] < io.stackweave.safety.Natives.enterCrampedHandler < ";

  @TestFactory
  Stream<DynamicTest> signals() {
    return Checks.in(Jdk.JDK17, SignalsTest.class);
  }

  @Check(order = -2)
  static void takesOneFreeSignalAndLeavesTheRest() {
    Natives.takeSignal(FIRST_CHOICE);
    long[] before = IntStream.range(0, 65).mapToLong(Natives::handlerOf).toArray();
    try (Stackweave stackweave = Stackweave.open()) {
      spin("busy");
      assertThat(weight(profile(stackweave, "interval=1ms threads=busy", 5), "busy")).isPositive();
    }
    assertThat(IntStream.range(0, 65).filter(number -> Natives.handlerOf(number) != before[number]))
        .contains(Scenes.probe().signal())
        .isSubsetOf(Scenes.probe().signal(), JDK_CHANNELS);
    assertThat(Scenes.probe().signal()).isNotEqualTo(FIRST_CHOICE);
    assertThat(Natives.foreignSignals()).isZero();
  }

  @Check(order = -1)
  static void aFirstCallerThatBlocksSignalsDoesNotSpoilTheSelfTest() throws InterruptedException {
    try (Stackweave stackweave = Stackweave.open()) {
      daemon(
              "masked",
              () -> {
                Natives.blockSignals(true);
                stackweave.snapshot("main");
              })
          .join();
      assertThat(stackweave.status()).startsWith("Ready: Java and native");
    }
  }

  @Check
  static void ignoresItsSignalFromOthers(Stackweave stackweave) {
    stackweave.snapshot("main");
    long calls = Scenes.probe().handlerCalls();
    Natives.raise(Scenes.probe().signal());
    assertThat(Scenes.probe().handlerCalls()).isEqualTo(calls);
  }

  @Check
  static void movesWhenItsHandlerIsReplaced(Stackweave stackweave) {
    spin("busy");
    long wall = stackweave.start(options("event=wall duration=10m interval=5ms"));
    long cpu = stackweave.start(options("duration=10m interval=1ms threads=busy"));
    int taken = Scenes.probe().signal();
    Natives.takeSignal(taken);
    await("the report", () -> stackweave.status().contains("handler of signal " + taken));
    long before = Scenes.probe().handlerCalls();
    await("samples by the new signal", () -> Scenes.probe().handlerCalls() > before + 50);
    assertThat(stackweave.stop(cpu).notes()).anyMatch(note -> note.contains("has moved to signal"));
    assertThat(stacks(stackweave.snapshot("stackweave-pace"), "stackweave-pace")).contains("probe");
    assertThat(weight(stackweave.stop(wall), "busy", "Scenes.burn")).isPositive();
    int foreign = Natives.foreignSignals();
    Natives.raise(taken);
    assertThat(Natives.foreignSignals()).isGreaterThan(foreign);
  }

  @Check
  static void runsBesideAsyncProfilerAndFlightRecorder(Stackweave stackweave) throws IOException {
    spin("busy");
    AsyncProfiler peer = AsyncProfiler.getInstance();
    Path file = Files.createTempFile("beside", ".jfr");
    try (jdk.jfr.Recording flight = new jdk.jfr.Recording()) {
      flight.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
      flight.start();
      long first = stackweave.start(options("event=wall duration=10m interval=2ms threads=busy"));
      peer.execute("start,event=ctimer,interval=2ms");
      Capture later = profile(stackweave, "interval=1ms threads=busy", 400);
      assertThat(weight(later, "busy", "Scenes.burn")).isPositive();
      assertThat(weight(stackweave.stop(first), "busy", "Scenes.burn")).isPositive();
      assertThat(later.notes()).noneMatch(note -> note.contains("signal"));
      peer.stop();
      assertThat(peer.execute("collapsed")).contains("Scenes.burn");
      flight.dump(file);
      assertThat(RecordingFile.readAllEvents(file))
          .anyMatch(event -> event.getStackTrace() != null && event.toString().contains("burn"));
    } finally {
      Files.delete(file);
    }
  }

  @Check
  static void aThreadThatBlocksSignalsIsListedAndItsLateSignalIsHarmless(Stackweave stackweave)
      throws InterruptedException {
    AtomicBoolean blocking = new AtomicBoolean();
    AtomicBoolean pending = new AtomicBoolean();
    Thread masked =
        daemon(
            "masked",
            () -> {
              Natives.blockSignals(true);
              for (blocking.set(true); blocking.get(); ) {
                burn();
              }
              pending.set(Natives.isPending(Scenes.probe().signal()));
              Natives.blockSignals(false);
            });
    await("the mask", blocking::get);
    assertThat(stacks(stackweave.snapshot("masked"), "masked")).isEqualTo("[gap: no answer]");
    assertThat(stacks(profile(stackweave, "event=wall interval=2ms threads=masked", 5), "masked"))
        .isEqualTo("[gap: no answer]");
    assertAllItsCpuTime(stackweave, masked, "[gap: no answer]");
    await("the ring to go", () -> Diagnostics.of(stackweave).statistics().ringCapacityBytes() == 0);
    blocking.set(false);
    masked.join();
    assertThat(pending).isTrue();
  }

  /** The thread's own clock brackets the time that the profile gives it. */
  private static void assertAllItsCpuTime(Stackweave stackweave, Thread thread, String stack) {
    long before = Scenes.cpuNanos(thread);
    long id = stackweave.start(options("duration=10m interval=1ms threads=" + thread.getName()));
    // It is answered once the profile has started.
    stackweave.snapshot("main");
    long started = Scenes.cpuNanos(thread);
    await("its work", () -> Scenes.cpuNanos(thread) - started > 100_000_000);
    Capture cpu = stackweave.stop(id);
    long most = (Scenes.cpuNanos(thread) - before) / 1_000_000;

    assertThat(weight(cpu, thread.getName(), stack)).isBetween(99L, most + 1);
  }

  @Check
  static void aHandlerOnASmallAlternateStackIsLeftAlone(Stackweave stackweave)
      throws InterruptedException {
    Natives.installCrampedHandler();
    // It is in the handler before the captures start, and enters it again while they run.
    Thread early = daemon("cramped", Natives::enterCrampedHandler);
    await("the handler", Natives::isInCrampedHandler);
    assertAllItsCpuTime(stackweave, early, IN_HANDLER);
    long cpu = stackweave.start(options("duration=10m interval=1ms threads=cramped"));
    long wall = stackweave.start(options("event=wall duration=10m interval=1ms threads=cramped"));
    assertThat(stacks(stackweave.snapshot("cramped"), "cramped"))
        .startsWith(IN_HANDLER)
        .contains("Thread.run");
    Natives.leaveCrampedHandler();
    early.join();
    Thread late = daemon("cramped", Natives::enterCrampedHandler);
    await("work in the handler", () -> Scenes.cpuNanos(late) > 100_000_000);
    Natives.leaveCrampedHandler();
    late.join();
    assertThat(stackweave.stop(cpu).notes()).anyMatch(note -> note.contains("alternate stack"));
    assertThat(weight(stackweave.stop(wall), "cramped", IN_HANDLER)).isPositive();
    await("the mask to be as it was", () -> !Natives.crampedHandlerBlocks(Scenes.probe().signal()));

    // The pacer blocks that handler's signal, as it does all others, and is in no handler.
    long paced = stackweave.start(options("event=wall duration=10m"));
    await("the pacer", () -> stackweave.snapshot("stackweave-pace").count() > 0);
    assertThat(stackweave.stop(paced).notes()).noneMatch(note -> note.contains("alternate stack"));
  }

  @Check
  static void timeInALongSystemCallStaysUnderItsCaller(Stackweave stackweave) {
    Thread caller = spin("caller", Natives::populate);
    long id = stackweave.start(options("event=wall duration=10m interval=5ms threads=caller"));
    long start = Scenes.cpuNanos(caller);
    assertThat(stacks(stackweave.snapshot("caller"), "caller")).contains("Thread.run");
    await("some calls", () -> Scenes.cpuNanos(caller) - start > 400_000_000);
    Capture wall = stackweave.stop(id);
    assertThat(weight(wall, "caller", "no answer")).isZero();
    assertThat(weight(wall, "caller", "Natives.populate"))
        .isGreaterThan(wall.count() * 8 / 10)
        .isGreaterThan(40);
  }

  @Check
  static void countsTimersThatTheLimitRefuses(Stackweave stackweave) {
    spin("busy");
    stackweave.snapshot("busy");
    long before = Natives.setLimit(Natives.PENDING_SIGNALS, 0);
    try {
      assertThat(profile(stackweave, "duration=50ms").notes())
          .anyMatch(note -> note.matches("[1-9]\\d* threads got no CPU timer.*ulimit -i.*"));
      Capture unanswered = stackweave.snapshot("busy");
      assertThat(stacks(unanswered, "busy")).isEqualTo("[gap: no answer]");
      assertThat(unanswered.notes())
          .anyMatch(note -> note.matches("The kernel refused.*ulimit -i.*"));
    } finally {
      Natives.setLimit(Natives.PENDING_SIGNALS, before);
    }
    assertThat(stacks(stackweave.snapshot("busy"), "busy")).contains("Thread.run");
  }

  @Check
  static void errnoSurvivesAlsoWhileTheRingIsFull() throws InterruptedException {
    AtomicBoolean changed = new AtomicBoolean();
    spin("checker", () -> changed.compareAndSet(false, !Natives.errnoHolds()));
    try (Stackweave stackweave =
        Stackweave.open(settings("ring-size", "1MB", "stack-limit", "64KB"))) {
      long id = stackweave.start(options("duration=10m interval=1ms threads=checker"));
      spin("checker", () -> deep(2000));
      Diagnostics diagnostics = Diagnostics.of(stackweave);
      HeldWalker.during(
          stackweave,
          () -> {
            await("a filling ring", () -> diagnostics.statistics().ringUsedBytes() > 1 << 19);
            long calls = Scenes.probe().handlerCalls();
            await("more signals", () -> Scenes.probe().handlerCalls() > calls + 200);
          });
      assertThat(weight(stackweave.stop(id), "checker", "errnoHolds")).isPositive();
    }
    assertThat(changed).isFalse();
  }

  private static int deep(int depth) {
    if (depth == 0) {
      burn();
      return 0;
    }
    return deep(depth - 1) + 1;
  }

  @Check(order = 1)
  static void aLaterLibraryThrowsAndHandlesItsOwnFaults(Stackweave stackweave) {
    stackweave.snapshot("main");
    System.load(Natives.path("late"));
    spin("thrower", () -> assertThat(Natives.throwAndFault()).isTrue());
    assertThat(stacks(profile(stackweave, "interval=1ms threads=thrower", 100), "thrower"))
        .contains("throw_from");
  }
}
