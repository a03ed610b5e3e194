package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * Runs a call graph so large that C2 puts off inlining some of it. The work is spread over hundreds
 * of paths, so no one of them can have much of it.
 */
public final class LateInlining {
  private static volatile long sink;

  private LateInlining() {}

  public static void main(String[] arguments) throws Exception {
    List<List<Frame>> stacks;
    try (Stackweave stackweave = Ways.open("symbols.path", arguments[0])) {
      LongUnaryOperator code = new CallGraph(1, 3).load("generated.Graph");
      Stacks.start("worker", () -> work(code));
      do {
        stacks = Stacks.all(Stacks.profile(stackweave, "duration=2s interval=1ms threads=worker"));
      } while (stacks.size() < 200 || !stacks.stream().allMatch(LateInlining::isOptimized));
    }
    Map<List<String>, Long> byPath =
        stacks.stream()
            .map(stack -> stack.stream().takeWhile(Frame::inlined).map(Stacks::describe).toList())
            .filter(path -> path.size() > 2)
            .collect(Collectors.groupingBy(path -> path, Collectors.counting()));
    long most = byPath.values().stream().max(Long::compare).orElse(0L);
    System.out.printf("%d of %d samples on one inlined path%n", most, stacks.size());
    assertThat(most).isLessThan(stacks.size() / 20);
  }

  private static boolean isOptimized(List<Frame> stack) {
    return stack.stream()
        .filter(frame -> frame.name().startsWith("generated.Graph.m"))
        .allMatch(frame -> frame.tier() == 4);
  }

  private static void work(LongUnaryOperator code) {
    for (long x = 0; ; x++) {
      sink = code.applyAsLong(x + sink);
    }
  }
}
