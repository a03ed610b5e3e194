package io.stackweave.internal.output.otlp;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.protobuf.Message;
import io.stackweave.internal.output.protobuf.ProfileType;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** All of a request that comes before its samples: the resource, the scope, the profile's head. */
final class Envelope {
  /** Pyroscope names a profile after its period type, and adds up only those of one name. */
  private static final String APART = "capture_";

  private static final ProfileType QUEUED =
      new ProfileType("queued", "nanoseconds", "queued", "nanoseconds", "");

  private final Header header;
  private final Shape shape;
  private final List<String> notes;

  Envelope(Recording recording, Shape shape, List<String> moreNotes) {
    this.header = recording.header();
    this.shape = shape;
    notes = new ArrayList<>(header.notes());
    notes.addAll(moreNotes);
    // Not for continuous mode, where a figure that differs in each period could make a series of
    // each.
    if (header.id() != 0) {
      Wording.uncovered(recording).ifPresent(notes::add);
    }
  }

  /** What a weight of 1 is in the sample type's unit. */
  long scale() {
    return header.event() == Event.WALL || cpuInNanoseconds()
        ? header.generator().periodNanos()
        : 1;
  }

  /**
   * The fields of a Profile other than its samples and its id.
   *
   * @param first whether it is the recording's first profile, which alone tells of lost samples
   * @param queued whether it is that of the queued tasks, which has a type of its own
   */
  Message head(
      Dictionary dictionary, long startNanos, long durationNanos, boolean first, boolean queued) {
    ProfileType type = queued ? QUEUED : ProfileType.of(header.event());
    Message sampleType =
        cpuInNanoseconds()
            ? dictionary.valueType(type.periodType(), type.periodUnit())
            : dictionary.valueType(type.sampleType(), type.sampleUnit());
    String periodType = (shape.apart() ? APART : "") + type.periodType();
    LongStream.Builder about = LongStream.builder();
    if (header.id() != 0) {
      about.add(dictionary.attribute("stackweave.capture.id", header.id()));
    }
    if (!header.reason().isEmpty()) {
      about.add(dictionary.attribute("stackweave.capture.reason", header.reason()));
    }
    if (!notes.isEmpty()) {
      about.add(dictionary.attribute("stackweave.capture.notes", notes));
    }
    if (first && header.lost() > 0) {
      about.add(dictionary.attribute("stackweave.capture.lost", header.lost()));
    }
    return new Message()
        .message(1, sampleType)
        .fixed64(3, startNanos)
        .number(4, durationNanos)
        .message(5, dictionary.valueType(periodType, type.periodUnit()))
        .number(6, type.period(header.generator()))
        .numbers(11, about.build().toArray());
  }

  /** The bytes that so many bytes of samples must follow. */
  Message opening(Message head, long sampleBytes) {
    Message resource = new Message();
    new TreeMap<String, Object>(shape.resource())
        .forEach(
            (key, value) ->
                resource.message(
                    1,
                    new Message()
                        .text(1, key)
                        .message(2, Values.anyValue(Values.forLabel(value)))));
    resource.number(2, shape.droppedAttributes());
    Message scope = new Message().message(1, new Message().text(1, "io.stackweave"));
    scope.opening(2, head.size() + sampleBytes).merge(head);
    Message profiles = new Message().message(1, resource);
    profiles.opening(2, scope.size() + sampleBytes).merge(scope);
    return new Message().opening(1, profiles.size() + sampleBytes).merge(profiles);
  }

  /** Stores turn a count of samples into time only under the usual type. */
  private boolean cpuInNanoseconds() {
    return shape.apart() && header.event() == Event.CPU;
  }
}
