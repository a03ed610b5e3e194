package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.PhysicalFrame;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Compares the stacks of parked threads with the JVM's own. */
public final class ParkedThreads {
  private static final Object MONITOR = new Object();
  private static volatile Assumed assumed = new Assumed();
  private static volatile long sink;

  private ParkedThreads() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      Thread cold = Stacks.start("cold", () -> top(3, Stacks::parkForever));
      assertThat(compare(stackweave, cold))
          .filteredOn(frame -> frame.name().contains("ParkedThreads"))
          .allMatch(frame -> frame.kind() == FrameKind.INTERPRETED);
      checkCompiled(stackweave);
      checkRedefined(stackweave);
      compare(stackweave, Stacks.start("reflective", ParkedThreads::reflect));
      compare(
          stackweave,
          Stacks.start(
              "streaming", () -> Stream.of(1).map(one -> one + 1).forEach(two -> waitOnMonitor())));
      compare(stackweave, Stacks.start("initialising", () -> sink = Stuck.VALUE));
      Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().equals("Finalizer"))
          .forEach(thread -> compare(stackweave, thread));
    }
  }

  /** This class is compiled in the foreground, so the warm-up leaves its methods compiled. */
  private static void checkCompiled(Stackweave stackweave) throws ReflectiveOperationException {
    Runnable[] leaves = {() -> sink = 1, () -> sink = 2, () -> sink = 3};
    for (int i = 0; i < 30_000; i++) {
      top(3, leaves[i % 3]);
    }
    Thread warm = Stacks.start("warm", () -> top(3, Stacks::parkForever));
    List<Frame> compiled = compare(stackweave, warm);
    assertThat(compiled)
        .anyMatch(
            frame ->
                frame.name().endsWith(".bottom")
                    && frame.inlined()
                    && frame.kind() == FrameKind.COMPILED
                    && frame.tier() > 0);
    assertThat(kinds(stackweave, warm))
        .contains(PhysicalFrame.Kind.COMPILED)
        .doesNotContain(PhysicalFrame.Kind.DEOPTIMIZED);

    assumed =
        Class.forName(ParkedThreads.class.getName() + "$Surprise")
            .asSubclass(Assumed.class)
            .getDeclaredConstructor()
            .newInstance();
    assertThat(kinds(stackweave, warm)).contains(PhysicalFrame.Kind.DEOPTIMIZED);
    assertThat(compare(stackweave, warm)).isEqualTo(compiled);
  }

  private static List<PhysicalFrame.Kind> kinds(Stackweave stackweave, Thread thread) {
    List<PhysicalFrame.Kind> kinds = new ArrayList<>();
    try (FrameWalker walker = FrameWalker.open()) {
      walker.iteratePhysicalFrames(
          stackweave.threadContext(thread), frame -> kinds.add(frame.kind()) ? 0 : 1);
    }
    return kinds;
  }

  static final class Redefined {
    static void stay() {
      sink = "before".length();
      Stacks.parkForever();
    }

    private Redefined() {}
  }

  private static void checkRedefined(Stackweave stackweave) throws IOException {
    Thread thread = Stacks.start("redefined", Redefined::stay);
    List<String> before = Stacks.names(compare(stackweave, thread));
    try (InputStream in =
        ParkedThreads.class.getResourceAsStream("ParkedThreads$Redefined.class")) {
      byte[] changed =
          new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)
              .replace("before", "after!")
              .getBytes(StandardCharsets.ISO_8859_1);
      assertThat(Natives.redefine(Redefined.class, changed)).isZero();
    }
    System.gc();
    assertThat(
            Stacks.names(
                Stacks.once(Ways.withEmptyCaches(stackweave), "redefined", "Parker::park")))
        .isEqualTo(before)
        .contains("ParkedThreads$Redefined.stay");
  }

  private static List<Frame> compare(Stackweave stackweave, Thread thread) {
    Stacks.awaitWaiting(thread);
    List<Frame> stack = Stacks.once(stackweave, thread.getName(), "pthread_cond_wait");
    Stacks.assertWhole(stack);
    // The JVM runs with -XX:+ShowHiddenFrames, so that nothing has to be left out.
    assertThat(
            stack.stream()
                .filter(frame -> frame.kind().isJava())
                .map(
                    frame ->
                        frame.name() + " " + frame.source().file() + ":" + frame.source().line()))
        .containsExactlyElementsOf(
            Stream.of(thread.getStackTrace()).map(ParkedThreads::describe).toList());
    return stack;
  }

  private static String describe(StackTraceElement element) {
    return element.getClassName().replaceFirst("(\\$\\d+)?/0x.*", "")
        + "."
        + element.getMethodName()
        + " "
        + Objects.requireNonNullElse(element.getFileName(), "")
        + ":"
        + (element.isNativeMethod()
            ? SourceCodeLocation.NATIVE_METHOD
            : Math.max(0, element.getLineNumber()));
  }

  private static void top(int depth, Runnable leaf) {
    if (depth > 0) {
      top(depth - 1, leaf);
    } else {
      middle(leaf);
    }
  }

  private static void middle(Runnable leaf) {
    bottom(leaf);
    sink = assumed.value();
  }

  /** Compiled code counts on its having no subclass. */
  static class Assumed {
    int value() {
      return 1;
    }
  }

  static final class Surprise extends Assumed {
    @Override
    int value() {
      return 2;
    }
  }

  private static void bottom(Runnable leaf) {
    leaf.run();
  }

  private static void reflect() {
    try {
      Stacks.class.getDeclaredMethod("parkForever").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("no parkForever", e);
    }
  }

  private static void waitOnMonitor() {
    synchronized (MONITOR) {
      try {
        while (true) {
          MONITOR.wait();
        }
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private static final class Stuck {
    static final long VALUE = stick();

    private static long stick() {
      Stacks.parkForever();
      return 0;
    }
  }
}
