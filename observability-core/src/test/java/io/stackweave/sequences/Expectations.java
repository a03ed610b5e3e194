package io.stackweave.sequences;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.sequences.Program.Truth;
import java.util.List;
import java.util.regex.Pattern;

/** What a profile of the {@link Program} must show. */
final class Expectations {
  /** A sampled total may be this many standard deviations off, which chance never reaches. */
  private static final int DEVIATIONS = 6;

  private static final long KERNEL_TICK_NANOS = 10_000_000;

  private final Capture capture;
  private final String stacks;
  private final Truth least;
  private final Truth most;

  /** A capture begins and ends somewhere within the calls for that, which gives two truths. */
  Expectations(Capture capture, Truth least, Truth most) {
    this.capture = capture;
    this.least = least;
    this.most = most;
    stacks = capture.render("collapsed threads");
  }

  void check() {
    assertThat(capture.duration().toNanos())
        .as("duration")
        .isBetween(least.time() - KERNEL_TICK_NANOS, most.time() + KERNEL_TICK_NANOS);
    switch (capture.event()) {
      case CPU -> checkCpu();
      case WALL -> checkWall();
      case LOCK -> checkLock();
      case ALLOC -> {
        assertBytes("Program.makeGarbage", least.garbage());
        assertBytes("Program.leakOnHeap", least.heapLeak());
      }
      case LIVE -> {
        assertBytes("Program.makeGarbage", 0);
        assertBytes("Program.leakOnHeap", least.heapLeak());
      }
      case NATIVE_ALLOC -> {
        assertThat(sum(stacks, "Program.makeNativeGarbage")).as(stacks).isPositive();
        assertBytes("Program.leakNatively", least.nativeLeak());
      }
      case NATIVE_LIVE -> {
        assertBytes("Program.makeNativeGarbage", 0);
        assertBytes("Program.leakNatively", least.nativeLeak());
      }
      default -> throw new AssertionError("Nothing is expected of " + capture.event());
    }
  }

  /** Each burst may begin or end anywhere within an interval and a tick. */
  void checkCpu() {
    long interval = capture.interval().toNanos();
    double slack = 0.1 * most.cpuNanos() + (most.bursts() + 1) * (interval + KERNEL_TICK_NANOS);
    assertSum(stacks, "Program.burn", interval, least.cpuNanos() - slack, most.cpuNanos() + slack);
    assertSum(stacks, "Program.sleeper", 1, 0, 0);
  }

  void checkWall() {
    long interval = capture.interval().toNanos();
    for (String thread : Program.STUCK) {
      assertSum(
          stacks,
          "^\\[" + thread + " .*Program." + thread,
          interval,
          Math.max((double) interval, 0.8 * least.time() - 2.0 * interval),
          most.time() + 2.0 * interval);
    }
  }

  private void checkLock() {
    double slack = 3.0 * capture.interval().toNanos();
    double low = 0.7 * least.time() - slack;
    double high = most.time() + slack;
    assertSum(stacks, "Program.queuer", 1, low, high);
    assertSum(capture.render("collapsed holders"), "Program.keeper", 1, low, high);
    assertSum(
        stacks,
        "Program.write;",
        1,
        0.7 * least.waitedNanos() - Program.WRITERS * slack,
        1.1 * most.waitedNanos() + Program.WRITERS * slack);
    assertSum(stacks, "Program.(sleeper|awaiter|keeper)", 1, 0, 0);
  }

  private void assertBytes(String pattern, long truth) {
    double interval = capture.intervalBytes();
    double slack = 0.05 * truth + DEVIATIONS * Math.sqrt(truth * interval) + 3 * interval;
    assertSum(stacks, pattern, 1, truth - slack, truth + slack);
  }

  private void assertSum(String collapsed, String pattern, long unit, double low, double high) {
    assertThat((double) sum(collapsed, pattern) * unit)
        .as(() -> pattern + " in\n" + capture.render("text"))
        .isBetween(low, high);
  }

  /** A dump has each thread once, and its locks could have been so at one moment. */
  static void checkDump(Capture dump) {
    String text = dump.render("text");
    List<String> threads = List.of(text.split("\n\n"));
    for (String name : Program.STUCK) {
      assertThat(named(threads, name + '"'))
          .as(text)
          .singleElement()
          .asString()
          .contains("Program." + name);
    }
    assertThat(named(threads, "queuer").get(0)).contains("held by \"keeper\"");

    List<String> writers = named(threads, "writer-");
    List<String> holders = writers.stream().filter(thread -> thread.contains("# holds:")).toList();
    assertThat(writers).as(text).hasSize(Program.WRITERS);
    assertThat(holders)
        .as("holders of the journal in\n" + text)
        .hasSizeLessThan(2)
        .allMatch(thread -> thread.contains("Program.write(") && !thread.contains("# waits"));
    assertThat(
            Pattern.compile("held by \"writer-\\d+\"")
                .matcher(text)
                .results()
                .map(match -> match.group())
                .distinct())
        .as("holders of the journal in\n" + text)
        .hasSizeLessThan(2);
    assertThat(text).doesNotContain("DEADLOCK");
  }

  static long sum(String collapsed, String pattern) {
    Pattern stack = Pattern.compile(pattern);
    return collapsed
        .lines()
        .filter(line -> stack.matcher(line).find())
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private static List<String> named(List<String> threads, String start) {
    return threads.stream().filter(thread -> thread.startsWith('"' + start)).toList();
  }
}
