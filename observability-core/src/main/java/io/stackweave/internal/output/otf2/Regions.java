package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Region;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the regions that a list of frames uses. */
final class Regions {
  private final List<Frame> firstFrames = new ArrayList<>();
  private final int[] ids;

  Regions(List<Frame> frames) {
    Map<Region, Integer> known = new HashMap<>();
    ids = new int[frames.size()];
    for (int frame = 0; frame < ids.length; frame++) {
      ids[frame] = known.computeIfAbsent(frames.get(frame).region(), unused -> firstFrames.size());
      if (ids[frame] == firstFrames.size()) {
        firstFrames.add(frames.get(frame));
      }
    }
  }

  int ofFrame(int frameId) {
    return ids[frameId];
  }

  /** For each region, in the order of their ids, a frame in it. */
  List<Frame> firstFrames() {
    return firstFrames;
  }
}
