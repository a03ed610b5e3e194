package io.stackweave.agent.internal.input.jfr;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.text.Wording;
import java.util.List;

/**
 * Bytes allocated on the heap. The TLAB events miss none, so they come before the JDK's samples.
 */
final class Allocations implements EventReader {
  static final String SAMPLE = "jdk.ObjectAllocationSample";
  static final String IN_NEW_TLAB = "jdk.ObjectAllocationInNewTLAB";

  private static final String OUTSIDE_TLAB = "jdk.ObjectAllocationOutsideTLAB";
  private static final long NONE = Long.MAX_VALUE;
  private static final long IS_NEW = Long.MIN_VALUE;

  /** No thread allocates faster. */
  private static final int MOST_BYTES_PER_NANO = 20;

  /** By a thread's key: the time of its first sample in the recording. */
  private LongMap firstSamples = new LongMap();

  private long recordingStart;
  private long droppedSamples;
  private double droppedBytes;

  @Override
  public boolean isIn(Part part) {
    return part.has(SAMPLE) || part.has(IN_NEW_TLAB) || part.has(OUTSIDE_TLAB);
  }

  @Override
  public void read(Part part, Profile profile) {
    if (!part.continues) {
      firstSamples = new LongMap();
      recordingStart = part.chunk.startNanos();
    }
    findFirstSamples(part);
    if (part.has(SAMPLE) && !part.has(IN_NEW_TLAB)) {
      readSamples(part, profile);
      return;
    }
    long interval = Math.max(0, part.amount(IN_NEW_TLAB, "alloc"));
    for (String type : List.of(IN_NEW_TLAB, OUTSIDE_TLAB)) {
      SampleEvents samples = profile.open(part, type, ThreadState.RUNNABLE);
      int size = samples.events.field("tlabSize", "allocationSize");
      while (samples.next()) {
        samples.addSampled(samples.events.number(size), interval);
      }
    }
  }

  /**
   * A sample weighs all that its thread allocated since the one before, and so the first has what
   * came before the recording (JDK-8362573).
   */
  private void readSamples(Part part, Profile profile) {
    SampleEvents samples = profile.open(part, SAMPLE, ThreadState.RUNNABLE);
    Sequence events = samples.events;
    int weight = events.field("weight");
    int thread = events.field("eventThread");
    while (samples.next()) {
      long bytes = events.number(weight);
      // A virtual thread's weight is its carrier's, which the event does not name.
      boolean tooHeavy =
          samples.isOfVirtualThread()
              ? bytes / MOST_BYTES_PER_NANO > samples.time() - recordingStart
              : samples.time() == firstSamples.get(events.number(thread), NONE);
      if (tooHeavy) {
        droppedSamples++;
        droppedBytes += Math.max(0, bytes);
      } else {
        samples.add(samples.time(), bytes);
      }
    }
    if (droppedSamples > 0) {
      profile.note(
          SAMPLE,
          "The first samples of "
              + droppedSamples
              + " threads, with "
              + Wording.amount(Event.ALLOC, (long) droppedBytes)
              + ", are left out: the JDK counts in them what came before the recording.");
    }
  }

  private void findFirstSamples(Part part) {
    if (!part.has(SAMPLE)) {
      return;
    }
    for (Sequence started = part.chunk.events("jdk.ThreadStart"); started.next(); ) {
      long key = started.number(started.field("thread", "eventThread"));
      // A thread with no parent was attached, as main is, and may have run before.
      Values parent = started.constant("parentThread");
      if (parent != null) {
        firstSamples.put(key, IS_NEW);
      }
    }
    Sequence events = part.chunk.events(SAMPLE);
    int thread = events.field("eventThread");
    for (int time = events.field("startTime"); events.next(); ) {
      long key = events.number(thread);
      firstSamples.put(key, Math.min(firstSamples.get(key, NONE), events.time(time)));
    }
  }
}
