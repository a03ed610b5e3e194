package io.stackweave.internal.definitions.properties;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells which samples of a wall profile are one wait each. A thread that has not run since its last
 * sample adds to that sample's weight, so the weight is the wait's length.
 */
public final class SingleWaits {
  /**
   * The header's property with the stretches of time in which samples were merged to save memory,
   * as in {@code 100-200,300-400}, in nanoseconds since the epoch.
   */
  public static final String MERGED = "merged";

  /** One sample may have caught a wait of any shortness. */
  private static final int LEAST_WEIGHT = 2;

  private final Header header;
  private final Definitions definitions;
  private final List<Stretch> merged;

  private record Stretch(long from, long to) {}

  public SingleWaits(Recording recording) {
    header = recording.header();
    definitions = recording.definitions();
    merged =
        Stream.of(header.property(MERGED).split(",", -1))
            .filter(stretch -> stretch.matches("[0-8]?\\d{1,18}-[0-8]?\\d{1,18}"))
            .map(stretch -> stretch.split("-", 2))
            .map(ends -> new Stretch(Long.parseLong(ends[0]), Long.parseLong(ends[1])))
            .toList();
  }

  /** How long the wait lasted, to within an interval; 0 if the sample is not a single wait. */
  public long nanos(Sample sample) {
    boolean single =
        header.event() == Event.WALL
            && sample.weight() >= LEAST_WEIGHT
            && !definitions.locations().get(sample.location()).isCountedIn(sample)
            && !isSum(sample)
            && !ranJava(sample);
    return single ? sample.weight() * header.generator().periodNanos() : 0;
  }

  /** A file without times keeps those of its single waits, and has its sums at its start. */
  private boolean isSum(Sample sample) {
    for (Stretch stretch : merged) {
      if (sample.timeNanos() >= stretch.from && sample.timeNanos() <= stretch.to) {
        return true;
      }
    }
    return !header.hasTimes() && sample.timeNanos() == header.startNanos();
  }

  /** A busy thread's sample is heavy if it came late. A thread in a system call is runnable too. */
  private boolean ranJava(Sample sample) {
    Frame leaf = definitions.frame(sample.context());
    return sample.state() == ThreadState.RUNNABLE
        && leaf.kind() != FrameKind.NATIVE
        && leaf.kind() != FrameKind.KERNEL
        && leaf.source().line() != SourceCodeLocation.NATIVE_METHOD;
  }
}
