package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.testing.Loom;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Requests go 150 calls deep, sleep on the way and at the bottom, and then work while collections
 * move their frozen frames. A sample has all callers in order, or a gap.
 */
public final class FrozenCallers {
  private static final int DEPTH = 150;
  private static final int SAMPLES = 300;
  private static final List<String> CALLERS =
      IntStream.range(0, DEPTH)
          .mapToObj(i -> i % 2 == 0 ? "FrozenCallers.narrow" : "FrozenCallers.wide")
          .toList();

  private static volatile long sink;
  static volatile Object garbage;
  private static volatile boolean warming;

  private FrozenCallers() {}

  /** The arguments are the kind of the callers' frames, and the least share of whole stacks. */
  public static void main(String[] arguments) throws Exception {
    FrameKind kind = FrameKind.valueOf(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      warming = true;
      for (int i = 0; i < 300; i++) {
        Loom.start("", () -> wide(DEPTH, 1, 2, 3, 4, 5, 6, 7, 8)).join();
      }
      warming = false;
      Stacks.start("requests", FrozenCallers::serve);
      Stacks.start("collections", FrozenCallers::collect);
      long collectionsBefore = collections();
      List<List<Frame>> working = new ArrayList<>();
      while (working.size() < SAMPLES || collections() < collectionsBefore + 10) {
        Stacks.all(Stacks.profile(stackweave, "interval=2ms duration=1s threads=ForkJoinPool-*"))
            .stream()
            .filter(stack -> Stacks.names(stack).contains("FrozenCallers.work"))
            .forEach(working::add);
      }
      List<List<Frame>> whole = working.stream().filter(Stacks::isWhole).toList();
      System.out.printf(
          "%d of %d samples have all callers, through %d collections%n",
          whole.size(), working.size(), collections() - collectionsBefore);
      whole.forEach(FrozenCallers::checkOrder);
      assertThat((double) whole.size() / working.size())
          .as(
              () ->
                  working.stream()
                      .filter(stack -> !Stacks.isWhole(stack))
                      .map(Stacks::names)
                      .toList()
                      .toString())
          .isGreaterThanOrEqualTo(Double.parseDouble(arguments[1]));
      assertThat(whole)
          .anyMatch(
              stack ->
                  stack.stream()
                      .filter(frame -> frame.name().endsWith(".wide"))
                      .allMatch(frame -> frame.kind() == kind));
    }
  }

  private static void checkOrder(List<Frame> stack) {
    List<String> names = Stacks.names(stack);
    int first = names.indexOf("FrozenCallers.work") + 1;
    assertThat(names.subList(first, first + DEPTH)).isEqualTo(CALLERS);
    assertThat(names.subList(first + DEPTH, names.size()))
        .as(() -> stack.stream().map(Stacks::describe).toList().toString())
        .startsWith("FrozenCallers.request")
        .containsSequence(
            "jdk.internal.vm.Continuation.enter",
            "jdk.internal.vm.Continuation.enterSpecial",
            "jdk.internal.vm.Continuation.run",
            "java.lang.VirtualThread.runContinuation");
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(collector -> !collector.getName().endsWith("Pauses"))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  private static void serve() {
    try {
      while (true) {
        Loom.start("request", FrozenCallers::request).join();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void collect() {
    for (int round = 0; ; round++) {
      for (int i = 0; i < 2_000; i++) {
        garbage = new byte[1_000];
      }
      if (round % 10 == 0) {
        System.gc();
      }
      LockSupport.parkNanos(25_000_000);
    }
  }

  private static void request() {
    sink = wide(DEPTH, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  /** It has more arguments than there are registers for them. */
  private static long wide(
      int depth, long a, long b, long c, long d, long e, long f, long g, long h) {
    if (depth % 50 == 0) {
      pause();
    }
    return narrow(depth - 1) + a + b + c + d + e + f + g + h;
  }

  private static long narrow(int depth) {
    if (depth > 1) {
      return wide(depth - 1, depth, 2, 3, 4, 5, 6, 7, sink) + 1;
    }
    pause();
    return work();
  }

  private static void pause() {
    LockSupport.parkNanos(warming ? 1_000 : 1_000_000);
  }

  private static long work() {
    for (int i = warming ? 100 : 8_000_000; i > 0; i--) {
      sink = i;
    }
    return sink;
  }
}
