package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.LongMap;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.ThreadState;
import java.util.ArrayList;
import java.util.List;

/** The events of one type in one chunk. A reader steps through them, and gives each its weight. */
final class SampleEvents {
  final Sequence events;
  private final Profile profile;
  private final ChunkConstants constants;
  private final int time;
  private final int thread;
  private final int stack;
  private final int type;
  private final int state;
  private final LongMap stateIndexes = new LongMap();
  private final List<ThreadState> states = new ArrayList<>();

  SampleEvents(Sequence events, Profile profile) {
    this.events = events;
    this.profile = profile;
    constants = profile.constants();
    time = events.field("allocationTime", "startTime");
    thread = events.field("sampledThread", "eventThread");
    stack = events.field("stackTrace");
    type = events.field("objectClass", "monitorClass", "parkedClass", "klass");
    state = events.field("state");
  }

  long time() {
    return events.time(time);
  }

  boolean isOfVirtualThread() {
    return profile.virtualId(constants.thread(events, thread)) != 0;
  }

  ThreadState state() {
    int index = (int) stateIndexes.get(events.number(state), states.size());
    if (index == states.size()) {
      stateIndexes.put(events.number(state), index);
      states.add(stateOf(events.text("state")));
    }
    return states.get(index);
  }

  /** Samples of time. A period of 0 is one that the file does not tell. */
  void addTicks(long ticks, long periodNanos, ThreadState state) {
    add(time(), profile.weightOf(ticks, periodNanos), state);
  }

  /** One that was taken each time a running sum passed the interval, and so stands for no less. */
  void addSampled(long amount, long interval, ThreadState state) {
    profile.sampledEvery(interval);
    add(time(), Math.max(amount, interval), state);
  }

  void add(long timeNanos, long weight, ThreadState state) {
    if (weight > 0) {
      int context = constants.stack(events, stack);
      profile.samples.add(
          timeNanos,
          constants.thread(events, thread),
          type == Values.ABSENT ? context : constants.withType(context, events, type),
          weight,
          state);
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
