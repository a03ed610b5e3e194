package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.ThreadState;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The events of one type in one chunk. A reader steps through them, and gives each its weight.
 * Their keys are looked up a batch at a time, which keeps the reader's loop small enough to compile
 * soon.
 */
final class SampleEvents {
  private static final int BATCH = 2048;

  final Sequence events;
  private final Profile profile;
  private final ChunkConstants constants;
  private final @Nullable ThreadState fixedState;
  private final int time;
  private final int thread;
  private final int stack;
  private final int type;
  private final int state;
  private final KeyRows keys = new KeyRows();
  private final long[] times = new long[BATCH];
  private final long[] weights = new long[BATCH];
  private final int[] rows = new int[BATCH];
  private int batched;
  private int[] seriesOfRow = {};
  private int namedRows;

  /** Without a fixed state, each sample has its event's. */
  SampleEvents(Sequence events, @Nullable ThreadState fixedState, Profile profile) {
    this.events = events;
    this.fixedState = fixedState;
    this.profile = profile;
    constants = profile.constants();
    time = events.field("allocationTime", "startTime");
    thread = events.field("sampledThread", "eventThread");
    stack = events.field("stackTrace");
    type = events.field("objectClass", "monitorClass", "parkedClass", "klass");
    state = fixedState == null ? events.field("state") : Values.ABSENT;
  }

  /** Moves to the next event. The profile has all samples once this has returned false. */
  boolean next() {
    if (events.next()) {
      return true;
    }
    flush();
    return false;
  }

  long time() {
    return events.time(time);
  }

  boolean isOfVirtualThread() {
    return profile.virtualId(constants.thread(events, thread, events.number(thread))) != 0;
  }

  /** Samples of time. A period of 0 is one that the file does not tell. */
  void addTicks(long ticks, long periodNanos) {
    add(time(), profile.weightOf(ticks, periodNanos));
  }

  /** One that was taken each time a running sum passed the interval, and so stands for no less. */
  void addSampled(long amount, long interval) {
    profile.sampledEvery(interval);
    add(time(), Math.max(amount, interval));
  }

  void add(long timeNanos, long weight) {
    if (weight > 0) {
      times[batched] = timeNanos;
      weights[batched] = weight;
      rows[batched] =
          keys.rowOf(
              events.number(thread),
              events.number(stack),
              events.number(type),
              events.number(state));
      if (++batched == BATCH) {
        flush();
      }
    }
  }

  private void flush() {
    if (namedRows < keys.size()) {
      nameNewRows();
    }
    for (int i = 0; i < batched; i++) {
      profile.samples.add(times[i], seriesOfRow[rows[i]], weights[i]);
    }
    batched = 0;
  }

  private void nameNewRows() {
    if (seriesOfRow.length < keys.size()) {
      seriesOfRow = Arrays.copyOf(seriesOfRow, 2 * keys.size());
    }
    for (; namedRows < keys.size(); namedRows++) {
      int context = constants.stack(events, stack, keys.key(namedRows, KeyRows.STACK));
      Values named = events.constant(state, keys.key(namedRows, KeyRows.STATE));
      seriesOfRow[namedRows] =
          profile.samples.series(
              constants.thread(events, thread, keys.key(namedRows, KeyRows.THREAD)),
              type == Values.ABSENT
                  ? context
                  : constants.withType(context, events, type, keys.key(namedRows, KeyRows.TYPE)),
              fixedState != null ? fixedState : stateOf(named == null ? "" : named.text("name")));
    }
  }

  private static ThreadState stateOf(String name) {
    return switch (name) {
      case "STATE_RUNNABLE" -> ThreadState.RUNNABLE;
      case "STATE_BLOCKED_ON_MONITOR_ENTER" -> ThreadState.BLOCKED;
      case "STATE_PARKED", "STATE_IN_OBJECT_WAIT", "STATE_SLEEPING" -> ThreadState.WAITING;
      case "STATE_PARKED_TIMED", "STATE_IN_OBJECT_WAIT_TIMED" -> ThreadState.TIMED_WAITING;
      default -> ThreadState.UNKNOWN;
    };
  }
}
