package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Region;
import java.util.List;

/** Numbers the regions that a list of frames uses, in flat arrays: a map takes far more heap. */
final class Regions {
  static final int BYTES_PER_FRAME = 16;

  private final List<Frame> frames;
  private final int[] ids;
  private final int[] firstFrames;
  private int count;

  Regions(List<Frame> frames) {
    this.frames = frames;
    ids = new int[frames.size()];
    firstFrames = new int[frames.size()];
    // Open addressing, at most half full; holds a region's id plus one.
    int[] slots = new int[2 * frames.size()];
    for (int frame = 0; frame < ids.length; frame++) {
      Region region = frames.get(frame).region();
      int slot = Math.floorMod(region.hashCode() * 0x9E3779B1, slots.length);
      while (slots[slot] != 0 && !firstFrame(slots[slot] - 1).region().equals(region)) {
        slot = (slot + 1) % slots.length;
      }
      if (slots[slot] == 0) {
        firstFrames[count] = frame;
        slots[slot] = ++count;
      }
      ids[frame] = slots[slot] - 1;
    }
  }

  int count() {
    return count;
  }

  int ofFrame(int frameId) {
    return ids[frameId];
  }

  /** The first frame that lies in a region. */
  Frame firstFrame(int region) {
    return frames.get(firstFrames[region]);
  }
}
