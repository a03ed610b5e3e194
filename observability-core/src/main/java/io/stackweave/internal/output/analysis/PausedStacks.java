package io.stackweave.internal.output.analysis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.vitals.Mark;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives the time for which a pause held a thread to the pause. The method in which the thread
 * happened to stop is no more to blame than any other, so it leaves the stack. A thread that sleeps
 * through a pause, runs native code, or keeps the others waiting stays as it is.
 */
public final class PausedStacks {
  private static final String PREFIX = "[pause: ";

  /** A sample may be dated this much before its pause. */
  private static final long SLACK_NANOS = 1_000_000;

  private static final Pattern ALLOCATES =
      Pattern.compile("MemAllocator::.*|\\w*Heap::.*allocat.*");

  /** Where a stack ends, below its last Java frame. */
  private enum End {
    /** No pause stops such a thread, or it is not stopped yet. */
    NO_JAVA,
    JAVA,
    NATIVE_METHOD,
    /** It waits for a collection or another operation that it has asked for by name. */
    ASKING,
    /** In the VM, where it may be held or not. */
    VM_FROM_JAVA,
    VM_FROM_NATIVE_METHOD,
    ALLOCATING,
    /** Surely held. */
    COLLECTING,
    AT_SAFEPOINT
  }

  private final Recording recording;
  private final Definitions definitions;
  private final long interval;
  private final End[] ends;

  /** In order. */
  private final List<Mark> pauses;

  private PausedStacks(Recording recording, List<Mark> pauses) {
    this.recording = recording;
    this.pauses = pauses;
    definitions = recording.definitions();
    interval = recording.header().generator().periodNanos();
    ends = new End[definitions.contextCount()];
    for (int context = 0; context < ends.length; context++) {
      int parent = definitions.parent(context);
      End above = parent == Definitions.NO_CONTEXT ? End.NO_JAVA : ends[parent];
      ends[context] = endOf(definitions.frame(context), above);
    }
  }

  /** Any other than a wall profile is returned as it is. */
  public static Recording apply(Recording recording) {
    if (recording.header().event() != Event.WALL) {
      return recording;
    }
    List<Mark> pauses = recording.vitals().marks().stream().filter(Mark::isPause).toList();
    return new PausedStacks(recording, pauses).apply();
  }

  /** Whether a frame stands for a pause. */
  public static boolean isPause(Frame frame) {
    return frame.kind() == FrameKind.STUB && frame.name().startsWith(PREFIX);
  }

  private static End endOf(Frame frame, End above) {
    if (frame.kind().isJava()) {
      boolean isNative = frame.source().line() == SourceCodeLocation.NATIVE_METHOD;
      return frame.name().equals("java.lang.Runtime.gc")
          ? End.ASKING
          : isNative ? End.NATIVE_METHOD : End.JAVA;
    }
    if (above == End.NO_JAVA || above == End.ASKING || !Code.module(frame).equals("libjvm.so")) {
      return above;
    }
    if (frame.name().equals("SafepointSynchronize::block")) {
      return above == End.COLLECTING ? above : End.AT_SAFEPOINT;
    }
    boolean asks = frame.name().equals("VMThread::execute");
    return switch (above) {
      case COLLECTING, AT_SAFEPOINT -> above;
      case ALLOCATING -> asks ? End.COLLECTING : above;
      default -> {
        if (ALLOCATES.matcher(frame.name()).matches()) {
          yield End.ALLOCATING;
        }
        boolean fromJava = above == End.JAVA || above == End.VM_FROM_JAVA;
        yield fromJava ? End.VM_FROM_JAVA : asks ? End.ASKING : End.VM_FROM_NATIVE_METHOD;
      }
    };
  }

  private Recording apply() {
    if (recording.samples().stream().allMatch(sample -> pauseOf(sample) == null)) {
      return recording;
    }
    Predicate<Sample> idle = IdleThreads.in(recording);
    Plumbing plumbing = new Plumbing(definitions);
    Definitions.Builder more = new Definitions.Builder();
    definitions.locations().forEach(more::location);
    int[] contexts = new int[definitions.contextCount()];
    Arrays.fill(contexts, -1);
    Samples samples = new Samples();
    for (Sample sample : recording.samples()) {
      String pause = idle.test(sample) ? null : pauseOf(sample);
      int kept = sample.context();
      while (pause != null && kept != Definitions.NO_CONTEXT && !plumbing.endsAt(kept)) {
        kept = definitions.parent(kept);
      }
      if (kept != Definitions.NO_CONTEXT) {
        if (contexts[kept] < 0) {
          contexts[kept] = more.stack(definitions.stack(kept));
        }
        kept = contexts[kept];
      }
      samples.add(
          new Sample(
              sample.timeNanos(),
              sample.location(),
              pause == null
                  ? kept
                  : more.context(kept, more.frame(Frame.stub(PREFIX + pause + "]"))),
              sample.weight(),
              sample.state(),
              sample.span(),
              sample.virtualThreadId()));
    }
    return new Recording(recording.header(), more.build(), samples, recording.vitals());
  }

  /** The kind of pause that held a sample's thread, if one did. */
  private @Nullable String pauseOf(Sample sample) {
    return switch (ends[sample.context()]) {
      case NO_JAVA, JAVA, NATIVE_METHOD, ASKING -> null;
      case COLLECTING -> Objects.requireNonNullElse(pauseDuring(sample, true), "collection");
      case AT_SAFEPOINT -> Objects.requireNonNullElse(pauseDuring(sample, true), "safepoint");
      case VM_FROM_NATIVE_METHOD ->
          sample.state() == ThreadState.RUNNABLE ? pauseDuring(sample, false) : null;
      case VM_FROM_JAVA, ALLOCATING ->
          sample.state() == ThreadState.BLOCKED ? null : pauseDuring(sample, false);
    };
  }

  /**
   * The pause that takes most of a sample's time. Where the stack leaves it open whether the thread
   * is held, the times must tell: it must run to be stopped, so such a sample begins within a pause
   * whose place is known, and lasts not much longer.
   */
  private @Nullable String pauseDuring(Sample sample, boolean surelyHeld) {
    long from = sample.timeNanos();
    long to = from + sample.weight() * interval;
    Mark longest = null;
    long longestNanos = 0;
    long covered = 0;
    boolean beginsWithin = false;
    for (int i = firstNear(from); i < pauses.size() && pauses.get(i).startNanos() < to; i++) {
      Mark pause = pauses.get(i);
      // The thread may wait for a core after the pause, and be sampled only then.
      Mark part = pause.between(surelyHeld ? from - interval / 4 : from, to);
      if (part != null && (surelyHeld || 2 * pause.durationNanos() >= pause.spanNanos())) {
        beginsWithin |= pause.startNanos() - SLACK_NANOS <= from;
        covered += part.durationNanos();
        longest = part.durationNanos() > longestNanos ? pause : longest;
        longestNanos = Math.max(part.durationNanos(), longestNanos);
      }
    }
    boolean held = surelyHeld || (beginsWithin && to - from <= 2 * (covered + interval));
    return longest != null && held ? longest.name() : null;
  }

  /** The index of the first pause that may reach to a time. */
  private int firstNear(long time) {
    int low = 0;
    for (int high = pauses.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (pauses.get(middle).startNanos() <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    // Sums of different kinds may overlap.
    return Math.max(0, low - 3);
  }
}
