package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * What the child programs share. Their assertions run in the child, which fails with a stack trace.
 */
final class Stacks {
  static final List<String> ALL_INLINING =
      List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");

  private Stacks() {}

  static Thread start(String name, Runnable body) {
    return start(name, 0, body);
  }

  static Thread start(String name, long stackBytes, Runnable body) {
    Thread thread = new Thread(null, body, name, stackBytes);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void parkForever() {
    while (true) {
      LockSupport.park();
    }
  }

  static void awaitWaiting(Thread thread) {
    while (thread.getState() != Thread.State.WAITING) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  /** Takes snapshots until the thread has a frame, and returns that stack, leaf first. */
  static List<Frame> once(Stackweave stackweave, String thread, String frame) {
    List<List<Frame>> stacks = List.of();
    for (long end = System.nanoTime() + 60_000_000_000L;
        System.nanoTime() < end;
        LockSupport.parkNanos(20_000_000)) {
      stacks = all(stackweave.snapshot(thread));
      Optional<List<Frame>> found =
          stacks.stream().filter(stack -> names(stack).contains(frame)).findFirst();
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new AssertionError(
        thread + " never reached " + frame + ": " + stacks.stream().map(Stacks::names).toList());
  }

  static Capture profile(Stackweave stackweave, String options) {
    return stackweave.await(stackweave.start(CaptureOptions.parse(options)));
  }

  /** The stack of each sample. */
  static List<List<Frame>> all(Capture capture) {
    Recording recording = RecordedCapture.recordingOf(capture);
    return recording.samples().stream()
        .map(sample -> recording.definitions().stack(sample.context()))
        .toList();
  }

  /** Java names are without this package. */
  static List<String> names(List<Frame> stack) {
    return stack.stream().map(frame -> frame.name().replace("io.stackweave.stacks.", "")).toList();
  }

  static String describe(Frame frame) {
    String place = frame.name() + ":" + frame.source().line();
    return place + " " + frame.kind() + (frame.inlined() ? " inlined" : "");
  }

  static boolean isWhole(List<Frame> stack) {
    return stack.stream().noneMatch(frame -> frame.kind() == FrameKind.GAP);
  }

  /** Checks that a stack has no gap, and ends where the kernel started its thread. */
  static void assertWhole(List<Frame> stack) {
    assertThat(names(stack)).noneMatch(name -> name.startsWith("[gap"));
    assertThat(stack.get(stack.size() - 1).region().mapping().name()).startsWith("libc");
  }
}
