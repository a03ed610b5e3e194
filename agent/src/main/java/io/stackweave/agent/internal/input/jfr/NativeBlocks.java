package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.internal.definitions.ThreadState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** async-profiler's samples of malloc: all, or those whose address saw no later event. */
final class NativeBlocks implements EventReader {
  static final String MALLOC = "profiler.Malloc";

  private static final String FREE = "profiler.Free";

  private final boolean onlyLive;

  /** By process and address: the time of the last event. */
  private final Map<Object, LongMap> lastEvents = new HashMap<>();

  NativeBlocks(boolean onlyLive) {
    this.onlyLive = onlyLive;
  }

  /** With its nofree option it records no free, and every block would seem to stay. */
  @Override
  public boolean isIn(Part part) {
    return part.has(onlyLive ? FREE : MALLOC);
  }

  @Override
  public void survey(List<Part> parts) {
    for (Part part : onlyLive ? parts : List.<Part>of()) {
      LongMap last = lastEvents.computeIfAbsent(part.process, process -> new LongMap());
      for (String type : List.of(MALLOC, FREE)) {
        Sequence events = part.chunk.events(type);
        int address = events.field("address");
        for (int time = events.field("startTime"); events.next(); ) {
          long block = events.number(address);
          long known = last.get(block, 0);
          // Every free is recorded, and most are of blocks that were not sampled.
          if (events.time(time) > known && (known != 0 || type.equals(MALLOC))) {
            last.put(block, events.time(time));
          }
        }
      }
    }
  }

  @Override
  public void read(Part part, Profile profile) {
    long interval = part.amount(MALLOC, "nativemem");
    if (interval < 0 && part.has(MALLOC)) {
      profile.note(
          "The file does not tell whether malloc was sampled, so each block counts with its own"
              + " size.");
    }
    LongMap last = lastEvents.get(part.process);
    SampleEvents samples = profile.open(part, MALLOC, ThreadState.RUNNABLE);
    int address = samples.events.field("address");
    int size = samples.events.field("size");
    while (samples.next()) {
      if (last == null || last.get(samples.events.number(address), 0) == samples.time()) {
        samples.addSampled(samples.events.number(size), Math.max(0, interval));
      }
    }
  }
}
