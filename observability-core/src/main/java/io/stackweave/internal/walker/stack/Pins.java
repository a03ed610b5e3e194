package io.stackweave.internal.walker.stack;

import io.stackweave.internal.arch.FrameLayout;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.tables.Blob;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the frame that keeps a waiting virtual thread on its carrier. */
public final class Pins {
  /** An interpreted frame has a lock word and an object for each monitor. */
  private static final int MONITOR_BYTES = 16, MONITOR_OBJECT = 8;

  private static final String PARKED_ON_CARRIER = "java.lang.VirtualThread.parkOnCarrierThread";

  private final HotSpot vm;
  private final FrameLayout layout;

  public Pins(HotSpot vm) {
    this.vm = vm;
    layout = vm.facts().architecture().frames(vm.facts().release());
  }

  /**
   * Such as {@code it holds a monitor in a.B.c(B.java:7)}; empty if the thread does not wait.
   *
   * @param end the index after the virtual thread's own frames
   */
  public String reason(Walk walk, int end, SampleRecord sample, ThreadState state) {
    int top = nextJavaFrame(walk, 0, end);
    if (top == end || !sample.blocked()) {
      return "";
    }
    Frame waiting = walk.place(top).frames().get(0);
    boolean parked =
        top + 1 < end && has(walk.place(nextJavaFrame(walk, top + 1, end)), PARKED_ON_CARRIER);
    if (state == ThreadState.RUNNABLE && !parked) {
      boolean inNative = waiting.source().line() == SourceCodeLocation.NATIVE_METHOD;
      return inNative ? "it waits in the native method " + describe(waiting) : "";
    }
    if (state == ThreadState.BLOCKED && vm.continuations().monitorsPin()) {
      return "it waits to enter a monitor in " + describe(waiting);
    }
    for (int frame = top; frame < end; frame++) {
      String reason = reasonAt(walk, frame, end, sample);
      if (reason != null) {
        return reason;
      }
    }
    return "it waits in " + describe(waiting);
  }

  private @Nullable String reasonAt(Walk walk, int frame, int end, SampleRecord sample) {
    Place place = walk.place(frame);
    if (place.kind() == Kind.NATIVE) {
      int caller = nextJavaFrame(walk, frame, end);
      return caller == end
          ? null
          : "native code has called back into Java under "
              + describe(walk.place(caller).frames().get(0));
    }
    if (!place.isJava()) {
      return null;
    }
    List<Frame> frames = place.frames();
    int holder = vm.continuations().monitorsPin() ? monitorHolder(walk, frame, sample) : -1;
    if (holder >= 0 && holder < frames.size()) {
      return "it holds a monitor in " + describe(frames.get(holder));
    }
    Frame outermost = frames.get(frames.size() - 1);
    return outermost.name().endsWith(".<clinit>")
        ? "it runs the class initializer " + describe(outermost)
        : null;
  }

  /** Which of a physical frame's source frames is the innermost to hold a monitor, or -1. */
  private int monitorHolder(Walk walk, int frame, SampleRecord sample) {
    if (walk.place(frame).kind() == Kind.INTERPRETED) {
      return holdsMonitor(walk.fp(frame), sample) ? 0 : -1;
    }
    try {
      Blob blob = vm.codeCache().find(walk.pc(frame));
      return blob == null || !blob.isNmethod()
          ? -1
          : vm.nmethods().monitorHolder(vm.nmethods().open(blob), walk.pc(frame));
    } catch (Unreadable freed) {
      return -1;
    }
  }

  /**
   * The monitors lie below the fixed part, whose last slot says how far: by address, or in words.
   */
  private boolean holdsMonitor(long fp, SampleRecord sample) {
    long bottom = fp + layout.fixedPart();
    long top = sample.word(bottom);
    for (long at = top < 0 ? fp + Long.BYTES * top : top;
        at < bottom && sample.holds(at);
        at += MONITOR_BYTES) {
      if (sample.word(at + MONITOR_OBJECT) != 0) {
        return true;
      }
    }
    return false;
  }

  private static int nextJavaFrame(Walk walk, int from, int end) {
    int frame = from;
    while (frame < end && !walk.place(frame).isJava()) {
      frame++;
    }
    return frame;
  }

  private static boolean has(Place place, String method) {
    return place.frames().stream().anyMatch(frame -> frame.name().equals(method));
  }

  private static String describe(Frame frame) {
    return frame.name() + "(" + frame.source().inStackTrace() + ")";
  }
}
