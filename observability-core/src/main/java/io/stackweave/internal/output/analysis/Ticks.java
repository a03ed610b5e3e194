package io.stackweave.internal.output.analysis;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.util.List;

/**
 * Places a sample's weight in time, counted from the capture's start. A thread that sleeps through
 * many intervals of a wall profile has one heavy sample, which stands for a tick in each. Any other
 * sample is an instant. The page's {@code selection.js} reckons in the same way.
 */
public final class Ticks {
  private final Header header;
  private final List<Location> locations;

  public Ticks(Recording recording) {
    header = recording.header();
    locations = recording.definitions().locations();
  }

  /** The time between a sample's ticks; 0 if they all fall together. */
  public long step(Sample sample) {
    boolean lasts =
        header.event() == Event.WALL && !locations.get(sample.location()).isCountedIn(sample);
    return lasts ? header.generator().periodNanos() : 0;
  }

  /** A sample's first tick. It is early enough for the last one to lie within the capture. */
  public long first(Sample sample) {
    long latest = header.durationNanos() - 1 - (sample.weight() - 1) * step(sample);
    return Math.max(0, Math.min(sample.timeNanos() - header.startNanos(), latest));
  }

  /** How much of a sample's weight lies before a time. */
  public long weightBefore(Sample sample, long nanos) {
    long since = nanos - first(sample);
    if (nanos >= header.durationNanos() || (since > 0 && step(sample) == 0)) {
      return sample.weight();
    }
    return since <= 0 ? 0 : Math.min(sample.weight(), (since - 1) / step(sample) + 1);
  }
}
