package io.stackweave.internal.definitions;

import java.util.Map;
import java.util.TreeMap;

/** A whole capture, which nobody changes. The samples of one location are in order of time. */
public record Recording(Header header, Definitions definitions, Samples samples) {
  /** The process's CPU time that no sample covers, or -1 if that is not known. */
  public long uncoveredCpuNanos() {
    return header.processCpuNanos() < 0
        ? -1
        : Math.max(
            0, header.processCpuNanos() - samples.totalWeight() * header.generator().periodNanos());
  }

  /** The weight of the samples that have a gap, by the name of the gap nearest their root. */
  public Map<String, Long> gaps() {
    int[] firstGap = new int[definitions.contextCount()];
    for (int context = 0; context < firstGap.length; context++) {
      int parent = definitions.parent(context);
      int above = parent == Definitions.NO_CONTEXT ? -1 : firstGap[parent];
      firstGap[context] =
          above < 0 && definitions.frame(context).kind() == FrameKind.GAP ? context : above;
    }
    Map<String, Long> gaps = new TreeMap<>();
    for (Sample sample : samples) {
      if (firstGap[sample.context()] >= 0) {
        gaps.merge(
            definitions.frame(firstGap[sample.context()]).name(), sample.weight(), Long::sum);
      }
    }
    return gaps;
  }

  /** About how much heap it takes. */
  public long bytes() {
    return definitions.bytes() + samples.bytes();
  }
}
