package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.analysis.PausedStacks;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.testing.Loom;
import io.stackweave.walker.FrameWalker;
import io.stackweave.walker.ThreadContext;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/**
 * Runs generated call graphs under deoptimization and class unloading, and checks that every
 * sampled call can happen. A worker publishes its class's number as its span, so each sample says
 * which class was running.
 */
public final class CallGraphOracle {
  private static final CallGraph SMALL = new CallGraph(1, 3);
  private static final CallGraph LARGE = new CallGraph(2, 60);

  /** Stretches the times of the stress run, for an emulated machine. */
  private static final long SLOWDOWN = Long.getLong("oracle.slowdown", 1);

  private static final long SHORT_LIFE = TimeUnit.MILLISECONDS.toNanos(40 * SLOWDOWN);
  private static final long LONG_LIFE = TimeUnit.MILLISECONDS.toNanos(3_000 * SLOWDOWN);

  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final MutableCallSite SWITCH =
      new MutableCallSite(MethodHandles.constant(long.class, 0L));
  private static final MethodHandle SWITCHED = SWITCH.dynamicInvoker();
  private static final LongUnaryOperator[] RECEIVERS = {
    x -> x + 1, x -> x * 3, x -> x >>> 1, x -> new long[] {x, 1}[(int) x & 1]
  };
  private static final Queue<Object> KEPT = new ConcurrentLinkedQueue<>();

  /** In every other round no class is unloaded, so that only compiled code is freed. */
  private static volatile boolean keepsClasses;

  /** The workers are then virtual threads, which leave their carriers at any depth. */
  private static final boolean VIRTUAL = Boolean.getBoolean("oracle.virtual");

  /** On an emulated machine the walker catches up only while the workers rest. */
  private static volatile boolean resting;

  private static volatile int receiverMask;
  private static volatile long sink;

  private long checked;
  private long whole;
  private long named;
  private long unmounted;

  private CallGraphOracle() {}

  /**
   * Where the generated methods meet changing receivers, and a constant whose change deoptimizes
   * them.
   */
  public static long hub(long x) throws Throwable {
    if (VIRTUAL && (x >>> 20 & 0x3ff) == 0) {
      LockSupport.parkNanos(20_000);
    }
    return RECEIVERS[(int) (x >>> 50) & receiverMask].applyAsLong(x)
        + (long) SWITCHED.invokeExact();
  }

  public static void main(String[] arguments) throws Exception {
    CallGraphOracle oracle = new CallGraphOracle();
    long wanted = Long.parseLong(arguments[0]);
    try (Stackweave stackweave = Ways.open("symbols.path", arguments[1])) {
      if (SLOWDOWN > 1) {
        MixedStacks.awaitFirstSnapshot(stackweave);
      }
      startWorker("worker-short", () -> work(SMALL, SHORT_LIFE));
      if (wanted == 0) {
        oracle.checkNaming(stackweave);
      } else {
        oracle.checkUnderStress(stackweave, wanted);
      }
    }
    long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
    System.out.printf(
        "%d samples, none wrong; %d whole; %d classes unloaded%n",
        oracle.checked, oracle.whole, unloaded);
    assertThat(unloaded).isGreaterThan(5);
  }

  /** At an ordinary rate, after the walker's first, cold seconds. */
  private void checkNaming(Stackweave stackweave) {
    Stacks.profile(stackweave, "duration=2s threads=worker-*");
    while (checked < 150) {
      check(Stacks.profile(stackweave, "duration=3s threads=worker-*"));
    }
    System.out.printf("%d of %d samples in classes that lived 40 ms are named; ", named, checked);
    assertThat(named).isGreaterThanOrEqualTo(checked / 2);
  }

  private void checkUnderStress(Stackweave stackweave, long wanted) throws InterruptedException {
    startWorker("worker-long", () -> work(LARGE, LONG_LIFE));
    Stacks.start("changer", CallGraphOracle::change);
    String options = " interval=" + SLOWDOWN + "ms duration=" + 2 * SLOWDOWN + "s threads=worker-*";
    for (int round = 0; round < 2 || checked < wanted; round++) {
      keepsClasses = round % 2 == 1;
      long cpu = stackweave.start(CaptureOptions.parse("event=cpu" + options));
      long wall = stackweave.start(CaptureOptions.parse("event=wall" + options));
      if (SLOWDOWN > 1) {
        Thread.sleep(2_000 * SLOWDOWN);
        resting = true;
      }
      check(stackweave.await(wall));
      check(stackweave.await(cpu));
      resting = false;
    }
    keepsClasses = false;
    if (VIRTUAL) {
      System.out.printf("%d on no carrier; ", unmounted);
      assertThat(unmounted).isPositive();
    } else {
      checkLateWalks(stackweave);
    }
    assertThat(named).isPositive();
  }

  private static void startWorker(String name, Runnable body) {
    if (VIRTUAL) {
      Loom.start(name, body);
    } else {
      Stacks.start(name, body);
    }
  }

  private static String className(long number) {
    return String.format("generated.C%07d", number);
  }

  private static void work(CallGraph graph, long life) {
    try {
      while (true) {
        while (resting) {
          LockSupport.parkNanos(100_000_000);
        }
        long number = NUMBERS.incrementAndGet();
        LongUnaryOperator code = graph.load(className(number));
        live(code, number, life);
        if (keepsClasses) {
          KEPT.add(code);
        } else {
          KEPT.clear();
        }
        if (life == SHORT_LIFE && (!keepsClasses || number % 8 == 0)) {
          System.gc();
        }
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot load a graph", e);
    }
  }

  private static void live(LongUnaryOperator code, long number, long life) {
    SpanTable.set(life, 1, number);
    for (long end = System.nanoTime() + life, x = number;
        System.nanoTime() < end && !resting;
        x++) {
      sink = code.applyAsLong(x + sink);
    }
    SpanTable.set(0, 0, 0);
  }

  private static void change() {
    for (long round = 0; ; round++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(400 * SLOWDOWN));
      receiverMask = (int) (round % RECEIVERS.length);
      SWITCH.setTarget(MethodHandles.constant(long.class, round));
    }
  }

  private void check(Capture capture) {
    Recording recording = RecordedCapture.recordingOf(capture);
    for (Sample sample : recording.samples()) {
      if (PausedStacks.isPause(recording.definitions().frame(sample.context()))) {
        checkPause(Stacks.names(recording.definitions().stack(sample.context())));
        continue;
      }
      if (sample.span() != null) {
        List<Frame> stack = recording.definitions().stack(sample.context());
        boolean isShort = sample.span().traceHigh() == SHORT_LIFE;
        String problem =
            problem(stack, isShort ? SMALL : LARGE, className(sample.span().span()) + ".");
        if (problem != null) {
          throw new AssertionError(
              problem
                  + " in "
                  + stack.stream()
                      .map(
                          frame ->
                              frame.name()
                                  + ":"
                                  + frame.source().line()
                                  + " "
                                  + frame.kind()
                                  + (frame.inlined() ? " inlined" : ""))
                      .collect(Collectors.joining("\n")));
        }
        checked++;
        unmounted += sample.virtualThreadId() == 0 ? 1 : 0;
        whole += Stacks.isWhole(stack) ? 1 : 0;
        named +=
            Stacks.isWhole(stack)
                    && stack.stream().anyMatch(frame -> frame.name().startsWith("generated."))
                ? 1
                : 0;
      }
    }
  }

  /** A pause takes the place of the frames in which it happened to stop the thread. */
  private static void checkPause(List<String> names) {
    if (names.stream().anyMatch(name -> name.startsWith("generated."))) {
      throw new AssertionError("A pause is blamed on " + names);
    }
  }

  static String problem(List<Frame> stack, CallGraph graph, String prefix) {
    for (int i = 0; i < stack.size(); i++) {
      String name = stack.get(i).name();
      if (name.startsWith("generated.") && !name.startsWith(prefix)) {
        return name + " is not in " + prefix;
      }
      Frame caller = i + 1 < stack.size() ? stack.get(i + 1) : null;
      if (caller == null || caller.kind() == FrameKind.GAP || !stack.get(i).kind().isJava()) {
        continue;
      }
      boolean fromGraph = caller.name().startsWith(prefix);
      String allowed =
          fromGraph
              ? graph.calleeAt(caller.name().substring(prefix.length()), caller.source().line())
              : caller.name().equals(graph.host + ".live") ? CallGraph.ENTRY : null;
      if ((fromGraph || name.startsWith(prefix) || name.equals(graph.hub()))
          && !name.replace(prefix, "").equals(allowed)) {
        return caller.name() + " cannot call " + name + " there";
      }
    }
    boolean rooted =
        !Stacks.isWhole(stack)
            || isChangingThreads(Stacks.names(stack))
            || Collections.indexOfSubList(
                    stack.stream().map(Frame::name).toList(),
                    List.of(graph.host + ".live", graph.host + ".work"))
                >= 0;
    return rooted ? null : "The worker's own frames are missing";
  }

  /** A carrier has a virtual thread's span from a little before its frames until a little after. */
  private static boolean isChangingThreads(List<String> names) {
    return names.contains("java.lang.VirtualThread.runContinuation")
        && names.indexOf("jdk.internal.vm.Continuation.enterSpecial") <= 0;
  }

  /**
   * Contexts wait through several generations of classes, while the walker learns the later ones.
   */
  private static void checkLateWalks(Stackweave stackweave) {
    Thread worker =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("worker-short"))
            .findFirst()
            .orElseThrow();
    try (FrameWalker walker = FrameWalker.open()) {
      List<ThreadContext> contexts = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(15));
        contexts.add(stackweave.threadContext(worker));
        checkNames(walker, contexts.get(i));
        checkNames(walker, contexts.get(i / 2));
      }
      contexts.forEach(context -> checkNames(walker, context));
    }
  }

  private static void checkNames(FrameWalker walker, ThreadContext context) {
    byte[] saved = context.toBytes();
    long number = SampleRecord.of(Arrays.copyOfRange(saved, 8, saved.length)).span();
    walker.iterateJavaFrames(
        context,
        (frame, method, bci, line) -> {
          if (number != 0 && method.startsWith("generated.")) {
            assertThat(method).startsWith(className(number) + ".");
          }
          return 0;
        });
  }
}
