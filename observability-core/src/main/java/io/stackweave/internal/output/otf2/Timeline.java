package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;

/** A recording's samples by location, on a clock that starts at zero and counts nanoseconds. */
final class Timeline {
  private final int[][] indexes;
  private final long originNanos;
  private final long length;

  Timeline(Recording recording) {
    // An archive needs a location, even if the capture has none.
    int[] counts = new int[Math.max(1, recording.definitions().locations().size())];
    long first = recording.header().startNanos();
    long end = first + recording.header().durationNanos();
    for (Sample sample : recording.samples()) {
      counts[sample.location()]++;
      first = Math.min(first, sample.timeNanos());
      end = Math.max(end, sample.timeNanos() + 1);
    }
    originNanos = first;
    length = end - first;
    indexes = new int[counts.length][];
    for (int location = 0; location < counts.length; location++) {
      indexes[location] = new int[counts[location]];
    }
    for (int index = recording.samples().size() - 1; index >= 0; index--) {
      int location = recording.samples().get(index).location();
      indexes[location][--counts[location]] = index;
    }
  }

  int locations() {
    return indexes.length;
  }

  /** Where a location's samples are in the recording. */
  int[] indexes(int location) {
    return indexes[location];
  }

  long originNanos() {
    return originNanos;
  }

  long length() {
    return length;
  }

  long ticks(Sample sample) {
    return sample.timeNanos() - originNanos;
  }
}
