package io.stackweave.safety;

import static io.stackweave.safety.Scenes.asleep;
import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.burn;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.letPass;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.taken;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.UnknownCaptureException;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.session.DrivenClock;
import io.stackweave.internal.session.HeldWalker;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Captures as people take them. */
class EngineTest {
  @TestFactory
  Stream<DynamicTest> captures() {
    return Checks.in(Jdk.JDK21, EngineTest.class);
  }

  @Check(order = -1)
  static void idleMeansNoSignalTimerOrRing(Stackweave stackweave)
      throws IOException, InterruptedException {
    spin("busy");
    long cpu = stackweave.start(options("duration=10m"));
    long wall = stackweave.start(options("event=wall duration=10m"));
    assertThat(Files.readString(Path.of("/proc/self/timers")))
        .contains("signal: " + Scenes.probe().signal());
    await("the pacer", () -> hasThread("stackweave-pace"));
    stackweave.stop(cpu);
    stackweave.stop(wall);
    Diagnostics diagnostics = Diagnostics.of(stackweave);
    await("the ring to go", () -> diagnostics.statistics().ringCapacityBytes() == 0);
    asleep(
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("stackweave-walker"))
            .findFirst()
            .orElseThrow());
    Diagnostics.Statistics before = diagnostics.statistics();
    Thread.sleep(400);
    assertThat(diagnostics.statistics()).isEqualTo(before);
    assertThat(Files.readString(Path.of("/proc/self/timers"))).isEmpty();
    assertThat(hasThread("stackweave-pace")).isFalse();
  }

  private static boolean hasThread(String name) {
    return Scenes.kernelThreads().stream().anyMatch(stat -> stat.contains("(" + name));
  }

  @Check
  static void wallTotalsAreTheTimeThatPassed() {
    AtomicBoolean resting = new AtomicBoolean();
    Thread busy = spin("w-busy", () -> restOr(resting, Scenes::burn));
    Thread napping = spin("w-napping", () -> restOr(resting, () -> Thread.sleep(1)));
    spin("w-parked", LockSupport::park);
    DrivenClock clock = new DrivenClock(settings());
    Capture wall;
    try (Stackweave stackweave = clock.stackweave()) {
      long id = stackweave.start(options("event=wall duration=1s interval=5ms threads=w-*"));
      letPass(1000);
      clock.advance(Duration.ofMillis(999));
      assertThat(stackweave.captures()).noneMatch(CaptureSummary::finished);
      // A thread that waits for a core when the capture ends could not answer for that time.
      resting.set(true);
      asleep(busy);
      asleep(napping);
      clock.advance(Duration.ofMillis(1));
      wall = stackweave.await(id);
    }
    long ticks = Scenes.ticks(wall);
    assertThat(wall.duration()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    assertThat(wall.count() + wall.lost()).isBetween(3 * ticks * 9 / 10, 3 * (ticks + 1));
    for (String thread : List.of("w-busy", "w-napping", "w-parked")) {
      assertThat(weight(wall, thread)).as(thread).isBetween(ticks * 3 / 4, ticks + 1);
    }
  }

  private static void restOr(AtomicBoolean resting, Scenes.Body work) throws Exception {
    if (resting.get()) {
      LockSupport.park();
    } else {
      work.run();
    }
  }

  @Check
  static void filtersFollowNewAndRenamedThreads(Stackweave stackweave) {
    Thread joining = spin("other", LockSupport::park);
    Thread leaving = spin("pool-leaving", LockSupport::park);
    spin("never", LockSupport::park);
    long id =
        stackweave.start(options("event=wall duration=10m interval=5ms threads= POOL-* , x?"));
    long before = taken(stackweave);
    await("the first", () -> taken(stackweave) > before);
    spin("x1", LockSupport::park);
    asleep(spin("x2", LockSupport::park));
    long beforeRenaming = taken(stackweave);
    HeldWalker.during(
        stackweave,
        () -> {
          joining.setName("pool-joining");
          leaving.setName("left");
          letPass(50);
        });
    // The walker has read the names again before it takes another task.
    HeldWalker.during(stackweave, () -> {});
    await("the one that has joined", () -> taken(stackweave) > beforeRenaming);
    letPass(500);
    Capture wall = stackweave.stop(id);
    assertThat(Scenes.threadNames(wall))
        .containsExactlyInAnyOrder("pool-leaving", "pool-joining", "x1", "x2");
    assertThat(weight(wall, "pool-leaving")).isBetween(1L, Scenes.ticks(wall) - 50);
    assertThat(weight(wall, "pool-joining")).isGreaterThan(50);
    assertThat(stackweave.snapshot("nobody").notes())
        .contains("No thread's name matches \"nobody\".");
  }

  @Check
  static void aThreadThatHasEndedKeepsItsName(Stackweave stackweave) throws InterruptedException {
    long id = stackweave.start(options("duration=10m interval=1ms"));
    for (int i = 0; i < 10; i++) {
      daemon(
              "brief \"ü😀\" " + i,
              () -> {
                while (Scenes.cpuNanos(Thread.currentThread()) < 30_000_000) {
                  burn();
                }
              })
          .join();
    }
    Capture cpu = stackweave.stop(id);
    assertThat(IntStream.range(0, 10).mapToLong(i -> weight(cpu, "brief \"ü😀\" " + i)).sum())
        .isBetween(200L, 340L);
  }

  @Check
  static void aThreadThatAttachesAgainIsAnotherThread(Stackweave stackweave) {
    long id = stackweave.start(options("duration=10m interval=1ms"));
    Natives.attachTwice();
    Capture cpu = stackweave.stop(id);
    assertThat(weight(cpu, "first-visit")).isBetween(30L, 70L);
    assertThat(weight(cpu, "second-visit")).isBetween(30L, 70L);
  }

  @Check
  static void aSnapshotThatWaitsDoesNotHoldUpAProfile() {
    spin("busy");
    DrivenClock clock = new DrivenClock(settings());
    AtomicBoolean masked = new AtomicBoolean();
    spin(
        "masked",
        () -> {
          Natives.blockSignals(true);
          masked.set(true);
          burn();
        });
    await("the mask", masked::get);
    try (Stackweave stackweave = clock.stackweave()) {
      long cpu = stackweave.start(options("duration=1s interval=1ms threads=busy"));
      // Each waits for 50 ms of the masked thread's time.
      List<Long> snapshots =
          Stream.generate(() -> stackweave.start(options("event=snapshot threads=masked")))
              .limit(8)
              .toList();
      stackweave.stop(cpu);
      assertThat(stacks(stackweave.await(snapshots.get(7)), "masked"))
          .isEqualTo("[gap: no answer]");
      assertThat(stackweave.capture(0).id()).as("the last to finish").isEqualTo(snapshots.get(7));
    }
  }

  @Check
  static void aRefusalNamesWhoIsBusy(Stackweave stackweave) {
    long id = stackweave.start(options("duration=10m threads=main"));
    assertThatThrownBy(() -> stackweave.start(options("")))
        .isInstanceOf(BusyException.class)
        .hasMessageContaining(
            "Capture " + id + " (event=cpu duration=600s interval=10ms threads=main)");
    assertThatThrownBy(() -> stackweave.capture(id)).isInstanceOf(BusyException.class);
    assertThat(stackweave.captures()).anyMatch(row -> row.id() == id && !row.finished());
    Capture stopped = stackweave.stop(id);
    assertThat(stopped.duration()).isLessThan(Duration.ofMinutes(1));
    assertThat(stackweave.stop(id)).isEqualTo(stopped).isEqualTo(stackweave.capture(0));
  }

  @Check
  static void sixteenCapturesAreKept() {
    try (Stackweave stackweave = Stackweave.open()) {
      List<Long> ids =
          IntStream.range(0, 20).mapToObj(i -> stackweave.snapshot("main").id()).toList();
      assertThat(stackweave.captures())
          .extracting(CaptureSummary::id)
          .isEqualTo(ids.subList(4, 20));
      assertThatThrownBy(() -> stackweave.capture(ids.get(3)))
          .isInstanceOf(UnknownCaptureException.class)
          .hasMessageContaining(ids.subList(4, 20).toString())
          .hasMessageStartingWith("Capture " + ids.get(3) + " was evicted");
    }
  }

  @Check
  static void continuousPeriodsLoseNoTimeBetweenThem() {
    for (int i = 0; i < 50; i++) {
      spin("parked", LockSupport::park);
    }
    spin("busy");
    List<Capture> periods = new CopyOnWriteArrayList<>();
    DrivenClock clock =
        new DrivenClock(
            settings(
                "continuous.period", "200ms",
                "continuous.cpu-interval", "5ms",
                "continuous.wall-interval", "2ms"));
    try (Stackweave stackweave = clock.stackweave()) {
      assertThatThrownBy(() -> stackweave.recent(Event.CPU, Duration.ofSeconds(1), ""))
          .hasMessageContaining("Continuous mode is off");
      stackweave.addListener(
          new CaptureListener() {
            @Override
            public void periodEnded(Capture period) {
              periods.add(period);
            }
          });
      stackweave.startContinuous();
      for (int round = 1; round <= 10; round++) {
        long before = taken(stackweave);
        letPass(120);
        await("a pass over the threads", () -> taken(stackweave) > before + 50);
        clock.advance(Duration.ofMillis(200));
        int ended = 2 * round;
        await("a period of each event", () -> periods.size() == ended);
      }
      long before = taken(stackweave);
      await("a pass over the threads", () -> taken(stackweave) > before + 50);
      Capture recent = stackweave.recent(Event.WALL, Duration.ofSeconds(1), "why");
      assertThat(recent.duration()).isEqualTo(Duration.ofSeconds(1));
      assertThat(recent.reason()).isEqualTo("why");
      assertThat(weight(recent, "parked")).isBetween(50 * 350L, 50 * 600L);
      Capture all = stackweave.recent(Event.CPU, Duration.ofHours(1), "");
      assertThat(weight(all, "busy", "burn")).isPositive();
      assertThat(all.notes())
          .anyMatch(note -> note.startsWith("Continuous mode holds only the last"));
      assertThat(stackweave.captures()).hasSize(2);
      assertThat(Diagnostics.of(stackweave).statistics().lostByReason())
          .containsEntry("memory", 0L);
      stackweave.stopContinuous();
      assertThat(stackweave.continuous()).isFalse();
    }
    List<Capture> wall = periods.stream().filter(period -> period.event() == Event.WALL).toList();
    for (int i = 1; i < wall.size(); i++) {
      Capture last = wall.get(i - 1);
      assertThat(Duration.between(last.start().plus(last.duration()), wall.get(i).start()).abs())
          .isLessThan(Duration.ofMillis(50));
    }
    long ticks =
        wall.stream().map(Capture::duration).reduce(Duration.ZERO, Duration::plus).toMillis() / 2;
    assertThat(wall.stream().mapToLong(period -> weight(period, "parked")).sum())
        .isBetween(50 * ticks * 8 / 10, 50 * (ticks + 2));
  }

  @Check
  static void fourCopiesCaptureAtOnceAndAFifthIsRefused(Stackweave fifth) {
    spin("busy");
    await(
        "the shared one to be idle",
        () -> Diagnostics.of(fifth).statistics().ringCapacityBytes() == 0);
    List<Stackweave> copies = Stream.generate(Stackweave::open).limit(4).toList();
    try {
      copies.forEach(Stackweave::startContinuous);
      assertThatThrownBy(() -> fifth.snapshot("")).isInstanceOf(BusyException.class);
      copies.get(0).close();
      for (Stackweave copy : List.of(copies.get(1), copies.get(3), fifth)) {
        assertThat(weight(profile(copy, "interval=1ms threads=busy", 20), "busy")).isPositive();
      }
      await(
          "continuous samples",
          () -> weight(copies.get(2).recent(Event.CPU, Duration.ofMinutes(1), ""), "busy") > 0);
    } finally {
      copies.forEach(Stackweave::close);
    }
  }

  @Check
  static void badSettingsAreNamedAndTheirDefaultsApply() {
    try (Stackweave stackweave =
        Stackweave.open(
            settings(
                "ring-size", "huge",
                "stack-limit", "1KB",
                "continuous.enabled", "maybe",
                "continuous.period", "10",
                "continuous.cpu-interval", " OFF\r\n",
                "stall.threshold", "1ms"))) {
      assertThat(stackweave.status())
          .startsWith("Ready: Java and native")
          .contains(
              "ring-size is \"huge\"; give a size",
              "stack-limit is \"1KB\"; allowed: 64KB to 64MB",
              "continuous.enabled is \"maybe\"",
              "continuous.period is \"10\"; give a duration with its unit",
              "stall.threshold is \"1ms\"; allowed: 50ms to 1h")
          .doesNotContain("cpu-interval");
      assertThat(stackweave.snapshot("main").count()).isOne();
      assertThatThrownBy(stackweave::startContinuous).hasMessageContaining("are off; set one");
    }
  }

  @Check
  static void closingEndsCapturesAndKeepsThemReadable() {
    Stackweave stackweave = Stackweave.open();
    stackweave.addListener(
        new CaptureListener() {
          @Override
          public void captureFinished(Capture capture) {
            throw new AssertionError("from a listener");
          }
        });
    stackweave.snapshot("main");
    await(
        "the report",
        () -> stackweave.status().contains("listener threw java.lang.AssertionError"));
    long id = stackweave.start(options("event=wall duration=10m"));
    stackweave.close();
    stackweave.close();
    assertThat(stackweave.capture(id).event()).isEqualTo(Event.WALL);
    assertThatThrownBy(() -> stackweave.snapshot("")).hasMessage("Stackweave is closed");
  }

  @Check
  static void aFailureOnTheWalkersThreadEndsItsCapturesAndNothingElse() {
    try (Stackweave stackweave = Stackweave.open()) {
      long id = stackweave.start(options("event=wall duration=10m interval=1ms"));
      HeldWalker.failNextTurn(stackweave, new InternalError("broken"));
      await("the report", () -> stackweave.status().contains("Sampling failed"));
      assertThat(stackweave.captures()).noneMatch(row -> row.id() == id);
      await("the failure", () -> !stackweave.failures().isEmpty());
      assertThat(stackweave.failures())
          .singleElement()
          .matches(row -> row.id() == id && row.failure().contains("InternalError: broken"));
      assertThatThrownBy(() -> stackweave.capture(id))
          .hasMessage("Capture " + id + " (wall) failed: java.lang.InternalError: broken");
      assertThat(hasThread("stackweave-pace")).isFalse();
      assertThat(stacks(stackweave.snapshot("main"), "main")).contains("Checks.main");
    }
  }
}
