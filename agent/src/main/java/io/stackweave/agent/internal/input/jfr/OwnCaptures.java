package io.stackweave.agent.internal.input.jfr;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.agent.internal.input.jfr.parser.Values;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.jfr.JfrWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The chunks that Stackweave wrote. Their events have the weights of the capture's samples. */
final class OwnCaptures {
  /** A live object is written twice, and is read from its allocation sample. */
  private static final List<String> TYPES =
      List.of(
          ExecutionSamples.TYPE,
          Allocations.SAMPLE,
          NativeBlocks.MALLOC,
          LockWaits.MONITOR,
          LockWaits.PARK);

  private OwnCaptures() {}

  static Values captureOf(Part part) {
    Sequence capture = part.chunk.events(JfrWriter.CAPTURE);
    capture.next();
    return capture;
  }

  static Map<String, String> properties(Values capture) {
    Map<String, String> properties = new HashMap<>();
    for (String line : capture.text("properties").lines().toList()) {
      String[] pair = line.split("=", 2);
      if (pair.length == 2) {
        properties.put(pair[0], pair[1]);
      }
    }
    return properties;
  }

  static void read(Part part, Event event, Profile profile) {
    Values capture = captureOf(part);
    long interval = Math.max(0, capture.number("interval"));
    capture.text("notes").lines().forEach(profile::note);
    profile.sampledEvery(interval);
    if (profile.countsTicks()) {
      profile.loseTicks(capture.number("lost"), interval);
    } else {
      profile.lose(capture.number("lost"));
    }
    for (String type : event.unit() == Unit.EVENTS ? List.of(JfrWriter.COUNTED_SAMPLE) : TYPES) {
      ThreadState state =
          capture.number("holders") != 0 ? ThreadState.HOLDING : stateOf(type, event);
      SampleEvents samples = new SampleEvents(part.chunk.events(type), state, profile);
      int weight = samples.events.field("weight", "size", "duration");
      while (samples.next()) {
        if (weight != Values.ABSENT) {
          samples.add(samples.time(), samples.events.number(weight));
        } else if (profile.countsTicks()) {
          samples.addTicks(1, interval);
        } else {
          samples.add(samples.time(), 1);
        }
      }
    }
  }

  /** Null where each event tells its own. */
  private static @Nullable ThreadState stateOf(String type, Event event) {
    return switch (type) {
      case LockWaits.MONITOR -> ThreadState.BLOCKED;
      case LockWaits.PARK -> ThreadState.WAITING;
      case ExecutionSamples.TYPE -> event == Event.CPU ? ThreadState.RUNNABLE : null;
      default -> ThreadState.RUNNABLE;
    };
  }
}
