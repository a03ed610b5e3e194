package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.burn;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.recording;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.taken;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.session.HeldWalker;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Cost grows in proportion to what an application brings, and memory stops at its cap. */
class LimitsTest {
  @TestFactory
  Stream<DynamicTest> large() {
    return Checks.in(Jdk.JDK21, LimitsTest.class, "-XX:+ExitOnOutOfMemoryError");
  }

  @TestFactory
  Stream<DynamicTest> smallHeap() {
    return Checks.in(Jdk.JDK17, SmallHeap.class, "-Xmx64m", "-XX:+ExitOnOutOfMemoryError");
  }

  @TestFactory
  Stream<DynamicTest> manyLibraries(@TempDir Path folder) {
    return Checks.in(
        Jdk.JDK17,
        ManyLibraries.class,
        "-Xms2g",
        "-Xmx2g",
        "-Xmn1g",
        "-Djava.io.tmpdir=" + folder,
        "-Xlog:safepoint:file=" + folder.resolve("safepoints"));
  }

  private record Cost(long cpuMillis, long bytes) {
    static Cost of(Stackweave stackweave, Supplier<Capture> capture) {
      long before = Diagnostics.of(stackweave).statistics().walkerCpuNanos();
      long bytes = recording(capture.get()).bytes();
      return new Cost(
          (Diagnostics.of(stackweave).statistics().walkerCpuNanos() - before) / 1_000_000, bytes);
    }

    /** Ten times the work; quadratic cost would be a hundred times. */
    void assertTenfoldAtMost(Cost small, String what) {
      System.out.println(what + ": " + small + ", and ten times that: " + this);
      assertThat(bytes).isLessThan(15 * small.bytes);
      assertThat(cpuMillis).isLessThan(25 * (small.cpuMillis + 10));
    }
  }

  @Check(order = 1)
  static void fiveThousandThreads(Stackweave stackweave) {
    AtomicInteger parked = new AtomicInteger();
    List<Cost> costs = new ArrayList<>();
    for (int count : new int[] {500, 5000}) {
      for (int i = parked.get(); i < count; i++) {
        int path = i;
        spin(
            "many-" + i,
            () ->
                branch(
                    path,
                    13,
                    () -> {
                      parked.incrementAndGet();
                      LockSupport.park();
                    }));
      }
      await("all to park", () -> parked.get() >= count);
      costs.add(Cost.of(stackweave, () -> stackweave.snapshot("many-*")));
      Capture snapshot = stackweave.capture(0);
      assertThat(snapshot.count()).isEqualTo(count);
      assertThat(recording(snapshot).gaps()).isEmpty();
    }
    costs.get(1).assertTenfoldAtMost(costs.get(0), "500 threads");
    Capture wall = profile(stackweave, "event=wall interval=20ms threads=many-*", 5000);
    assertThat(Scenes.threadNames(wall)).hasSize(5000);
    assertThat(wall.count() + wall.lost())
        .isBetween(5000 * Scenes.ticks(wall) * 7 / 10, 5000 * (Scenes.ticks(wall) + 1));
  }

  @Check
  static void tenTimesTheDistinctStacks(Stackweave stackweave) {
    wander(20, 20);
    String options = "event=wall interval=1ms threads=wanderer";
    Cost small = Cost.of(stackweave, () -> profile(stackweave, options, 2000));
    Cost large = Cost.of(stackweave, () -> profile(stackweave, options, 20_000));
    assertThat(
            recording(stackweave.capture(0)).samples().stream()
                .map(Sample::context)
                .distinct()
                .count())
        .isGreaterThan(10_000);
    assertThat(recording(stackweave.capture(0)).gaps()).doesNotContainKey("[gap: memory limit]");
    large.assertTenfoldAtMost(small, "2,000 stacks");
  }

  @Check
  static void twoHundredBusyThreadsHaveTrueTotals(Stackweave stackweave) {
    Semaphore go = new Semaphore(0);
    AtomicLong used = new AtomicLong();
    CountDownLatch done = new CountDownLatch(200);
    for (int i = 0; i < 200; i++) {
      spin(
          "crowd",
          () -> {
            if (done.getCount() > 0) {
              go.acquire();
              long start = Scenes.cpuNanos(Thread.currentThread());
              while (Scenes.cpuNanos(Thread.currentThread()) - start < 30_000_000) {
                burn();
              }
              used.addAndGet(Scenes.cpuNanos(Thread.currentThread()) - start);
              done.countDown();
            }
            LockSupport.park();
          });
    }
    long cpuId = stackweave.start(options("duration=10m interval=1ms threads=crowd"));
    long wallId = stackweave.start(options("event=wall duration=10m interval=10ms threads=crowd"));
    go.release(200);
    await("the work", () -> done.getCount() == 0);
    Capture cpu = stackweave.stop(cpuId);
    Capture wall = stackweave.stop(wallId);
    long millis = used.get() / 1_000_000;
    long ticks = 200 * Scenes.ticks(wall);
    System.out.printf(
        "200 busy threads: CPU %d of %d ms, wall %d and %d lost of %d%n",
        cpu.count(), millis, wall.count(), wall.lost(), ticks);
    // The kernel looks at CPU timers on its tick, so each thread's last few milliseconds are
    // missed.
    assertThat(cpu.count()).isBetween(millis * 75 / 100, millis * 105 / 100);
    assertThat(wall.count() + wall.lost()).isBetween(ticks * 95 / 100, ticks + 200);
    assertThat(wall.lost()).isLessThan(ticks / 4);
  }

  @Check
  static void aWalkerThatFallsBehindKeepsTotalsTrue() {
    try (Stackweave stackweave =
        Stackweave.open(settings("ring-size", "1MB", "stack-limit", "64KB"))) {
      Thread deep = spin("deep", () -> branch(0, 1500, Scenes::burn));
      long id = stackweave.start(options("duration=10m interval=1ms threads=deep"));
      long start = Scenes.cpuNanos(deep);
      HeldWalker.during(
          stackweave, () -> await("work", () -> Scenes.cpuNanos(deep) - start > 800_000_000));
      assertThat(taken(stackweave)).isLessThan(100);
      await("more work", () -> Scenes.cpuNanos(deep) - start > 1_100_000_000);
      long least = (Scenes.cpuNanos(deep) - start) / 1_000_000;
      Capture cpu = stackweave.stop(id);
      assertThat(cpu.count() + cpu.lost())
          .isBetween(least - 20, Scenes.cpuNanos(deep) / 1_000_000 + 1);
      assertThat(cpu.lost()).isLessThan(least / 4);
    }
  }

  /** Starts threads that nap at the end of ever new paths. */
  private static void wander(int threads, int depth) {
    for (int seed = 0; seed < threads; seed++) {
      Random random = new Random(seed);
      spin(
          "wanderer",
          () -> branch(random.nextLong(), depth, () -> LockSupport.parkNanos(2_000_000)));
    }
  }

  /** The path's bits choose between two lines at each level. */
  private static int branch(long path, int depth, Runnable leaf) {
    if (depth == 0) {
      leaf.run();
      return 0;
    }
    if ((path & 1) == 0) {
      return branch(path >>> 1, depth - 1, leaf) + 1;
    }
    return branch(path >>> 1, depth - 1, leaf) + 2;
  }

  static final class SmallHeap {
    @Check
    static void everyStackDiffersAndTheListenerNeverAnswers() {
      wander(20, 60);
      Semaphore answer = new Semaphore(0);
      try (Stackweave stackweave =
          Stackweave.open(
              settings(
                  "memory-limit", "1GB",
                  "continuous.enabled", "true",
                  "continuous.period", "100ms",
                  "continuous.wall-interval", "1ms"))) {
        stackweave.addListener(
            new CaptureListener() {
              @Override
              public void periodEnded(Capture capture) {
                answer.acquireUninterruptibly();
              }
            });
        List<Long> heap = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
          Capture wall = profile(stackweave, "event=wall interval=1ms threads=wanderer", 10_000);
          assertThat(recording(wall).gaps()).containsKey("[gap: memory limit]");
          assertThat(wall.count() + wall.lost()).isGreaterThan(20 * Scenes.ticks(wall) * 9 / 10);
          assertThat(stackweave.recent(Event.WALL, Duration.ofMinutes(5), "").count()).isPositive();
          System.gc();
          heap.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20);
        }
        System.out.println("heap in MB after each round: " + heap);
        await("drops", () -> stackweave.status().contains("Periods or announcements dropped: "));
        Diagnostics.Statistics totals = Diagnostics.of(stackweave).statistics();
        assertThat(totals.incompleteByReason().get("memory limit")).isPositive();
        assertThat(totals.retainedBytes()).isLessThan(7 << 20);
        assertThat(heap).allMatch(megabytes -> megabytes < 28);
        answer.release(1000);
      }
    }

    private SmallHeap() {}
  }

  static final class ManyLibraries {
    @Check
    static void onlyThoseInStacksAreParsedAndNoSafepointIsTaken(Stackweave stackweave)
        throws IOException {
      Path folder = Path.of(System.getProperty("java.io.tmpdir"));
      for (int i = 0; i < 2500; i++) {
        Path copy =
            Files.copy(Path.of(Natives.path("small")), folder.resolve("libcopy" + i + ".so"));
        assertThat(Natives.open(copy.toString())).isTrue();
      }
      spin("busy");
      int before = Files.readAllLines(folder.resolve("safepoints")).size();
      assertThat(stacks(stackweave.snapshot(""), "busy")).contains("Thread.run");
      assertThat(profile(stackweave, "interval=1ms", 50).count()).isPositive();
      assertThat(profile(stackweave, "event=wall interval=5ms", 50).count()).isPositive();
      // These two are the JIT's housekeeping.
      assertThat(Files.readAllLines(folder.resolve("safepoints")).stream().skip(before))
          .allMatch(line -> line.contains("\"Cleanup\"") || line.contains("\"ICBufferFull\""));
      assertThat(Diagnostics.of(stackweave).symbolCaches().modules())
          .isNotEmpty()
          .noneMatch(module -> module.name().startsWith("libcopy"));
    }

    private ManyLibraries() {}
  }
}
