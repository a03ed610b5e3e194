package io.stackweave.safety;

import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.burn;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.testing.Jdk;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each thread gets its true share, under the name that it had. */
class SharesTest {
  private static final String PREFIX = "a name that is longer than the kernel's ü😀 ";

  @TestFactory
  Stream<DynamicTest> shares() {
    return Checks.in(Jdk.JDK17, SharesTest.class);
  }

  /** Names are read from the heap, and this collector moves it meanwhile. */
  @Test
  void namesUnderAConcurrentCollector() {
    String check = "aSampleHasTheNameThatItsThreadHad";
    assertThat(Checks.command(Jdk.JDK25, SharesTest.class, "-XX:+UseZGC").with(check).run())
        .contains("passed " + check);
  }

  private static long work(long cpuNanos) {
    long start = Scenes.cpuNanos(Thread.currentThread());
    while (Scenes.cpuNanos(Thread.currentThread()) - start < cpuNanos) {
      burn();
    }
    return Scenes.cpuNanos(Thread.currentThread()) - start;
  }

  private record Share(long sampledMillis, long usedMillis) {}

  /** Profiles threads that work for a millisecond each, one after the other. */
  private static Share shareOfBriefThreads(
      Stackweave stackweave, String name, long totalNanos, Runnable beforeEach)
      throws InterruptedException {
    work(50_000_000);
    AtomicLong used = new AtomicLong();
    long id = stackweave.start(options("duration=10m interval=1ms threads=" + name));
    while (used.get() < totalNanos) {
      beforeEach.run();
      daemon(name, () -> used.addAndGet(work(1_000_000))).join();
    }
    long millis = used.get() / 1_000_000;
    long sampled = weight(stackweave.stop(id), name, "SharesTest.work");
    System.out.println(name + " threads: " + sampled + " of " + millis + " ms");
    return new Share(sampled, millis);
  }

  /** A fifth is left for their samples outside the work, and for the last ones. */
  @Check
  static void threadsThatLiveAMillisecondHaveTheirShare(Stackweave stackweave)
      throws InterruptedException {
    Share share = shareOfBriefThreads(stackweave, "brief", 1_500_000_000, () -> {});
    assertThat(share.sampledMillis())
        .isBetween(share.usedMillis() * 8 / 10, share.usedMillis() * 12 / 10);
  }

  /** As a job at a fixed rate does. */
  @Check
  static void threadsThatStartJustBeforeTicksHaveNoMore(Stackweave stackweave)
      throws InterruptedException {
    Share share =
        shareOfBriefThreads(
            stackweave, "punctual", 500_000_000, SharesTest::spinUntilJustBeforeATick);
    assertThat(share.sampledMillis()).isLessThan(share.usedMillis() * 13 / 10);
  }

  /** The ticks fall on multiples of their length on this clock. */
  private static void spinUntilJustBeforeATick() {
    while (Math.floorMod(System.nanoTime(), 4_000_000) / 100_000 != 33) {
      Thread.onSpinWait();
    }
  }

  private static void importJob() {
    work(30_000_000);
  }

  private static void reportJob() {
    work(30_000_000);
  }

  @Check
  static void aSampleHasTheNameThatItsThreadHad(Stackweave stackweave) {
    AtomicLong rounds = new AtomicLong();
    spin(
        "pool",
        () -> {
          Thread.currentThread().setName(PREFIX + "import");
          importJob();
          Thread.currentThread().setName(PREFIX + "report");
          reportJob();
          if (rounds.incrementAndGet() % 4 == 0) {
            System.gc();
          }
        });
    long all = stackweave.start(options("duration=10m interval=1ms"));
    long some = stackweave.start(options("event=wall duration=10m interval=2ms threads=*import"));
    long first = rounds.get();
    await("the jobs", () -> rounds.get() - first > 10);
    Capture cpu = stackweave.stop(all);
    Capture wall = stackweave.stop(some);
    assertThat(Scenes.threadNames(cpu)).containsOnlyOnce(PREFIX + "import", PREFIX + "report");
    assertThat(weight(cpu, PREFIX + "import", "importJob")).isGreaterThan(200);
    assertThat(weight(cpu, PREFIX + "report", "reportJob")).isGreaterThan(200);
    // While a collection has the heap, a thread keeps the name of its last sample.
    assertThat(
            weight(cpu, PREFIX + "import", "reportJob")
                + weight(cpu, PREFIX + "report", "importJob"))
        .isLessThan(10);
    assertThat(Scenes.threadNames(wall)).containsExactly(PREFIX + "import");
    assertThat(weight(wall, PREFIX + "import", "importJob"))
        .isGreaterThan(10 * weight(wall, PREFIX + "import", "reportJob"));
  }

  @Check
  static void eachCopyHasItsOwnStackLimit() {
    Scenes.asleep(spin("deep", () -> parkAt(3000)));
    try (Stackweave small =
            Stackweave.open(settings("stack-limit", "64KB", "continuous.enabled", "true"));
        Stackweave large = Stackweave.open()) {
      assertThat(stacks(small.snapshot("deep"), "deep")).endsWith("[gap: stack too deep]");
      assertThat(stacks(large.snapshot("deep"), "deep"))
          .contains("Thread.run")
          .doesNotContain("too deep");
    }
  }

  private static int parkAt(int depth) {
    if (depth == 0) {
      LockSupport.park();
      return 0;
    }
    return parkAt(depth - 1) + 1;
  }
}
