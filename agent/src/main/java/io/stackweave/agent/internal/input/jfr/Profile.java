package io.stackweave.agent.internal.input.jfr;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.agent.internal.input.file.Weights;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one event's samples from all chunks. Samples of time may have unlike periods, so they are
 * weighed in nanoseconds, and in the end counted in the shortest period.
 */
final class Profile {
  final Definitions.Builder definitions = new Definitions.Builder();
  final MethodFrames methods = new MethodFrames(definitions);
  final Timeline samples;
  final JfrVitals vitals = new JfrVitals();

  /** The types that were read. */
  final Set<String> types = new LinkedHashSet<>();

  private final Event event;
  private final boolean ignoresPeriods;
  private final Map<Location, Integer> locations = new HashMap<>();
  private final List<Long> virtualIds = new ArrayList<>();
  private final Map<String, String> notes = new LinkedHashMap<>();
  private ChunkConstants constants = new ChunkConstants(this);
  private long shortest = Long.MAX_VALUE;
  private long longest;
  private long lost;

  Profile(Event event, Timeline samples, boolean ignoresPeriods) {
    this.event = event;
    this.ignoresPeriods = ignoresPeriods;
    this.samples = samples;
  }

  /** Keys mean nothing outside their chunk. */
  void endChunk() {
    constants = new ChunkConstants(this);
  }

  ChunkConstants constants() {
    return constants;
  }

  /** Without a fixed state, each sample has its event's. */
  SampleEvents open(Part part, String type, @Nullable ThreadState state) {
    if (part.has(type)) {
      types.add(type);
    }
    return new SampleEvents(part.chunk.events(type), state, this);
  }

  int location(Location thread) {
    return locations.computeIfAbsent(
        thread,
        added -> {
          virtualIds.add(added.isVirtual() ? added.javaId() : 0L);
          return definitions.location(added);
        });
  }

  long virtualId(int location) {
    return virtualIds.get(location);
  }

  void note(String note) {
    note(note, note);
  }

  /** Takes the place of an earlier note on that topic. */
  void note(String topic, String note) {
    notes.put(topic, note);
  }

  List<String> notes() {
    return List.copyOf(notes.values());
  }

  boolean countsTicks() {
    return event.unit() == Unit.INTERVALS;
  }

  void sampledEvery(long interval) {
    shortest = Math.min(shortest, interval);
    longest = Math.max(longest, interval);
  }

  long weightOf(long ticks, long periodNanos) {
    long period = ignoresPeriods ? 0 : periodNanos;
    sampledEvery(period);
    return Math.multiplyExact(ticks, Math.max(1, period));
  }

  void loseTicks(long ticks, long periodNanos) {
    lose(Math.multiplyExact(ticks, ignoresPeriods ? 1 : Math.max(1, periodNanos)));
  }

  void lose(long weight) {
    lost = Math.addExact(lost, Math.max(0, weight));
  }

  long lost() {
    return lost / unit();
  }

  /** 0 if the file does not tell it. */
  long interval() {
    return Math.min(shortest, longest);
  }

  boolean hasUnlikePeriods() {
    return countsTicks() && shortest < longest;
  }

  /** In order of time. What rounding takes from one sample goes to the next. */
  Samples finish(Weights weights) throws IOException {
    Samples finished = new Samples();
    long unit = unit();
    long carried = unit / 2;
    for (int index : samples.order()) {
      Sample sample = samples.get(index);
      long sum = Math.addExact(sample.weight(), carried);
      carried = sum % unit;
      finished.append(
          sample.timeNanos(),
          sample.location(),
          sample.context(),
          weights.add(sum / unit),
          sample.state());
      finished.tagLast(0, 0, 0, virtualId(sample.location()));
    }
    return finished;
  }

  private long unit() {
    return countsTicks() ? Math.max(1, interval()) : 1;
  }
}
