package io.stackweave.internal.output.otf2;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.io.IOException;
import java.util.stream.IntStream;

/**
 * Writes the differences between a thread's consecutive stacks as Enter and Leave events. A stack
 * lasts as long as its weight says, or until the next one if that follows within one more interval.
 */
final class EnterLeaveEvents implements EventWriter {
  private static final int[] EMPTY = {};

  private final Recording recording;
  private final Timeline timeline;
  private final Regions regions;
  private final Fields record = new Fields();

  EnterLeaveEvents(Recording recording, Timeline timeline, Regions regions) {
    this.recording = recording;
    this.timeline = timeline;
    this.regions = regions;
  }

  @Override
  public void write(int location, ChunkWriter out) throws IOException {
    long period = recording.header().generator().periodNanos();
    int[] open = EMPTY;
    long end = 0;
    for (int index : timeline.indexes(location)) {
      Sample sample = recording.samples().get(index);
      long ticks = timeline.ticks(sample);
      if (ticks - end > period) {
        change(open, EMPTY, end, out);
        open = EMPTY;
      }
      int[] stack = regionsOf(sample.context());
      change(open, stack, ticks, out);
      open = stack;
      long left = timeline.length() - ticks;
      boolean toTheEnd = period == 0 || sample.weight() > left / period;
      end = ticks + (toTheEnd ? left : sample.weight() * period);
    }
    change(open, EMPTY, end, out);
  }

  /** Both stacks are leaf first. */
  private void change(int[] from, int[] to, long ticks, ChunkWriter out) throws IOException {
    int leaves = from.length;
    int enters = to.length;
    while (leaves > 0 && enters > 0 && from[leaves - 1] == to[enters - 1]) {
      leaves--;
      enters--;
    }
    for (int i = 0; i < leaves; i++) {
      out.event(ticks, record.clear().u8(Otf2.LEAVE).c32(from[i]));
    }
    for (int i = enters - 1; i >= 0; i--) {
      out.event(ticks, record.clear().u8(Otf2.ENTER).c32(to[i]));
    }
  }

  private int[] regionsOf(int leaf) {
    Definitions definitions = recording.definitions();
    return IntStream.iterate(leaf, at -> at != Definitions.NO_CONTEXT, definitions::parent)
        .map(context -> regions.ofFrame(definitions.frameId(context)))
        .toArray();
  }
}
