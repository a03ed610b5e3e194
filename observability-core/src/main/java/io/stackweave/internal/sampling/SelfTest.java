package io.stackweave.internal.sampling;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.hotspot.tables.Ledger;
import io.stackweave.internal.probe.OwnCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Samples the calling thread, and checks the walk against the JVM's own stack trace. */
public final class SelfTest {
  private static final int ATTEMPTS = 3;

  private SelfTest() {}

  /**
   * If it fails, the unwinder shows only native frames from then on. A collection between the
   * sample and the walk can spoil one attempt.
   */
  public static void run(Sampler sampler, Unwinder unwinder) {
    if (!unwinder.showsJavaFrames()) {
      return;
    }
    String failure = attempt(sampler, unwinder);
    for (int i = 1; i < ATTEMPTS && !failure.isEmpty(); i++) {
      failure = attempt(sampler, unwinder);
    }
    if (!failure.isEmpty()) {
      unwinder.showOnlyNativeFrames("The self-test failed: " + failure);
    }
  }

  /** Returns what is wrong and its cure, or empty. */
  private static String attempt(Sampler sampler, Unwinder unwinder) {
    byte[] context = ContextTaker.byTid(sampler, OwnCalls.currentTid());
    if (context == null) {
      return "Stackweave's own thread did not get its signal. Raise the limit on pending signals"
          + " (ulimit -i), and start again.";
    }
    Walk walk = unwinder.walk(SampleRecord.of(context));
    List<Frame> frames = new ArrayList<>();
    for (int i = 0; i < walk.size(); i++) {
      if (walk.place(i).equals(Place.of(Gap.CODE_UNLOADED))) {
        // Classes went between the sample and the walk, which says nothing against the walker.
        return "";
      }
      frames.addAll(walk.place(i).frames());
    }
    Iterator<Frame> walked = frames.iterator();
    // The first element is this line. The walk also has hidden frames, which the JVM leaves out.
    List<StackTraceElement> trace = List.of(new Throwable().getStackTrace());
    for (StackTraceElement expected : trace.subList(1, trace.size())) {
      // Hidden classes and native methods are spelt differently there.
      boolean comparable = !expected.getClassName().contains("/") && expected.getLineNumber() >= 0;
      if (comparable && !skipTo(walked, expected)) {
        return "the walk missed " + expected + ". Use " + Ledger.supportedRange() + ".";
      }
    }
    return "";
  }

  private static boolean skipTo(Iterator<Frame> walked, StackTraceElement expected) {
    while (walked.hasNext()) {
      Frame frame = walked.next();
      if (frame.name().equals(expected.getClassName() + "." + expected.getMethodName())
          && frame.source().line() == expected.getLineNumber()) {
        return true;
      }
    }
    return false;
  }
}
