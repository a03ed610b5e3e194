package io.stackweave.internal.output.analysis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mark;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import java.util.Arrays;
import java.util.List;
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

  private static final Pattern HELD =
      Pattern.compile("SafepointSynchronize::(block|handle_polling_page_exception)");

  /** Those who ask for a collection are to blame for it. */
  private static final Pattern ASKS = Pattern.compile("java\\.lang\\.Runtime\\.gc");

  /** What a stack ends in, below its last Java frame. */
  private static final byte NO_JAVA = 0, OUTSIDE_VM = 1, IN_VM = 2, AT_SAFEPOINT = 3, ASKING = 4;

  private final Recording recording;
  private final Definitions definitions;
  private final long interval;
  private final byte[] ends;

  /** The pauses whose place is known well enough, in order. */
  private final List<Mark> pauses;

  private PausedStacks(Recording recording, List<Mark> pauses) {
    this.recording = recording;
    this.pauses = pauses;
    definitions = recording.definitions();
    interval = recording.header().generator().periodNanos();
    byte[] ofFrames = new byte[definitions.frames().size()];
    for (int id = 0; id < ofFrames.length; id++) {
      ofFrames[id] = endOf(definitions.frames().get(id));
    }
    ends = new byte[definitions.contextCount()];
    for (int context = 0; context < ends.length; context++) {
      int parent = definitions.parent(context);
      byte above = parent == Definitions.NO_CONTEXT ? NO_JAVA : ends[parent];
      byte own = ofFrames[definitions.frameId(context)];
      boolean inJava = definitions.frame(context).kind().isJava();
      ends[context] = inJava ? own : above == NO_JAVA ? NO_JAVA : (byte) Math.max(above, own);
    }
  }

  /** Any other than a wall profile is returned as it is. */
  public static Recording apply(Recording recording) {
    if (recording.header().event() != Event.WALL) {
      return recording;
    }
    List<Mark> pauses =
        recording.vitals().marks().stream()
            .filter(mark -> mark.isPause() && 2 * mark.durationNanos() >= mark.spanNanos())
            .toList();
    return new PausedStacks(recording, pauses).apply();
  }

  /** Whether a frame stands for a pause. */
  public static boolean isPause(Frame frame) {
    return frame.kind() == FrameKind.STUB && frame.name().startsWith(PREFIX);
  }

  private static byte endOf(Frame frame) {
    if (frame.kind().isJava()) {
      return ASKS.matcher(frame.name()).matches() ? ASKING : OUTSIDE_VM;
    } else if (!Code.module(frame).equals("libjvm.so")) {
      return OUTSIDE_VM;
    }
    return HELD.matcher(frame.name()).matches() ? AT_SAFEPOINT : IN_VM;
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

  /**
   * The kind of pause that held a sample's thread, if one did. A thread must run to be stopped, so
   * such a sample begins within its pause. It lasts until the thread runs again.
   */
  private @Nullable String pauseOf(Sample sample) {
    byte end = ends[sample.context()];
    if (end != AT_SAFEPOINT && (end != IN_VM || sample.state() != ThreadState.RUNNABLE)) {
      return null;
    }
    long from = sample.timeNanos();
    long to = from + sample.weight() * interval;
    Mark longest = null;
    long longestNanos = 0;
    long covered = 0;
    boolean beginsWithin = false;
    for (int i = firstNear(from); i < pauses.size() && pauses.get(i).startNanos() < to; i++) {
      Mark pause = pauses.get(i);
      long nanos = Math.min(to, pause.endNanos()) - Math.max(from, pause.startNanos());
      if (nanos > 0) {
        beginsWithin |= pause.startNanos() - SLACK_NANOS <= from;
        covered += nanos;
        longest = nanos > longestNanos ? pause : longest;
        longestNanos = Math.max(nanos, longestNanos);
      }
    }
    // A short stop at a safepoint's check may be a handshake, which stops nobody else.
    boolean mostly = to - from <= 2 * (covered + interval);
    return longest != null && mostly && (beginsWithin || end == AT_SAFEPOINT)
        ? longest.name()
        : null;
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
