package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Frame;
import java.util.List;

/** What the emulator has time for in every run: the mixed chain, and leaves that sleep. */
public final class EmulatedChain {
  private static final String GAP = "[gap: register not known]";
  private static final String NATIVE_METHOD = "EmulatedChain.sleepInLeaf";

  private EmulatedChain() {}

  private static native void sleepInLeaf(int way);

  /** The arguments are the libraries of chain.c and leaves.c. */
  public static void main(String[] libraries) throws Exception {
    System.load(libraries[0]);
    System.load(libraries[1]);
    try (Stackweave stackweave = Stackweave.open()) {
      System.out.println(stackweave.status());
      MixedStacks.awaitFirstSnapshot(stackweave);
      for (int way = 0; way < 3; way++) {
        int chosen = way;
        Stacks.start("leaf-" + way, () -> sleepInLeaf(chosen));
      }
      MixedStacks.checkChain(stackweave);
      checkLeaves(stackweave);
    }
  }

  /** By a wall profile, which unlike a snapshot never asks a sleeping thread for its registers. */
  private static void checkLeaves(Stackweave stackweave) throws InterruptedException {
    long id =
        stackweave.start(
            CaptureOptions.parse("event=wall interval=100ms duration=5m threads=leaf-*"));
    while (stackweave.captures().stream()
        .noneMatch(capture -> capture.id() == id && capture.count() >= 3)) {
      Thread.sleep(50);
    }
    List<List<Frame>> stacks = Stacks.all(stackweave.stop(id));
    List<List<String>> names = stacks.stream().map(Stacks::names).distinct().toList();
    names.forEach(stack -> System.out.println(stack.subList(0, stack.indexOf(NATIVE_METHOD) + 1)));
    assertThat(names)
        .satisfiesExactlyInAnyOrder(
            stack ->
                assertThat(String.join(" ", stack))
                    .matches(
                        "(\\S+ ){1,3}\\S*pthread_mutex_lock leaf_locker Java_\\S+ "
                            + NATIVE_METHOD
                            + " [^\\[]*"),
            stack -> assertThat(stack).startsWith("syscall", GAP, NATIVE_METHOD),
            stack -> assertThat(stack).startsWith("leaf_sleep", GAP, NATIVE_METHOD));
  }
}
