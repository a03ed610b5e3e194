package io.stackweave.internal.output.otlp;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.protobuf.Message;
import io.stackweave.internal.output.protobuf.ProfileType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * An ExportProfilesServiceRequest with one profile, to which a recording's samples are added. Each
 * stack, attribute set and link gets one total and no timestamps: Pyroscope reads no other shape
 * for wall time, nor for weighted CPU samples.
 */
final class Request {
  /** No less than a Sample message takes. */
  private static final int SAMPLE_BYTES = 48;

  private record Identity(int stack, List<Integer> attributes, int link) {}

  private record Subject(int location, ThreadState state, long virtualThreadId) {}

  private final Recording recording;
  private final Header header;
  private final ProfileType type;
  private final boolean threadAttributes;
  private final Dictionary dictionary;
  private final Map<Identity, Long> totals = new LinkedHashMap<>();
  private final Map<Subject, List<Integer>> attributeSets = new HashMap<>();
  private long sampleBytes;

  Request(Recording recording, boolean threadAttributes) {
    this.recording = recording;
    this.header = recording.header();
    this.type = ProfileType.of(header.event());
    this.threadAttributes = threadAttributes;
    this.dictionary = new Dictionary(recording.definitions());
  }

  void add(Sample sample) {
    Dictionary.Stack stack = dictionary.stack(sample.context());
    List<Integer> attributes =
        attributeSets.computeIfAbsent(
            new Subject(sample.location(), sample.state(), sample.virtualThreadId()),
            this::attributes);
    int before = totals.size();
    totals.merge(
        new Identity(stack.index(), attributes, dictionary.link(sample.span())),
        sample.weight(),
        Long::sum);
    if (totals.size() > before) {
      sampleBytes += SAMPLE_BYTES + 2L * stack.depth();
    }
  }

  int sampleCount() {
    return totals.size();
  }

  /** About its size in a store that, as pprof does, spells out each sample's stack. */
  long expandedBytes() {
    return dictionary.size() + sampleBytes;
  }

  /**
   * Encodes what was added.
   *
   * @param profileId 16 bytes, or none
   * @param first whether it is the recording's first request, which alone tells of lost samples
   */
  Message encode(Map<String, ?> resource, byte[] profileId, boolean first) {
    Message attributes = new Message();
    new TreeMap<String, Object>(resource)
        .forEach(
            (key, value) ->
                attributes.message(
                    1, new Message().text(1, key).message(2, Values.anyValue(value))));
    Message scope =
        new Message()
            .message(1, new Message().text(1, "io.stackweave"))
            .message(2, profile(first).bytes(7, profileId));
    return new Message()
        .message(1, new Message().message(1, attributes).message(2, scope))
        .message(2, dictionary.encode());
  }

  private Message profile(boolean first) {
    Message profile =
        new Message()
            .message(1, dictionary.valueType(type.sampleType(), type.sampleUnit()))
            .message(5, dictionary.valueType(type.periodType(), type.periodUnit()));
    long scale = header.event() == Event.WALL ? header.generator().periodNanos() : 1;
    totals.forEach(
        (identity, weight) ->
            profile.message(
                2,
                new Message()
                    .number(1, identity.stack())
                    .numbers(2, identity.attributes().stream().mapToLong(index -> index).toArray())
                    .number(3, identity.link())
                    .numbers(4, weight * scale)));
    LongStream.Builder about = LongStream.builder();
    if (header.id() != 0) {
      about.add(dictionary.attribute("stackweave.capture.id", header.id()));
    }
    if (!header.reason().isEmpty()) {
      about.add(dictionary.attribute("stackweave.capture.reason", header.reason()));
    }
    if (!header.notes().isEmpty()) {
      about.add(dictionary.attribute("stackweave.capture.notes", header.notes()));
    }
    if (first && header.lost() > 0) {
      about.add(dictionary.attribute("stackweave.capture.lost", header.lost()));
    }
    return profile
        .fixed64(3, header.startNanos())
        .number(4, header.durationNanos())
        .number(6, type.period(header.generator()))
        .numbers(11, about.build().toArray());
  }

  private List<Integer> attributes(Subject subject) {
    List<Integer> indices = new ArrayList<>();
    if (!type.memory().isEmpty()) {
      indices.add(dictionary.attribute("stackweave.memory", type.memory()));
    } else if (subject.state() == ThreadState.HOLDING) {
      indices.add(dictionary.attribute("stackweave.lock.holder", true));
    } else if (header.event() != Event.CPU && subject.state() != ThreadState.UNKNOWN) {
      indices.add(
          dictionary.attribute(
              "jvm.thread.state", subject.state().name().toLowerCase(Locale.ROOT)));
    }
    if (threadAttributes) {
      Location thread = recording.definitions().locations().get(subject.location());
      indices.add(dictionary.attribute("thread.name", thread.name()));
      indices.add(dictionary.attribute("stackweave.thread.tid", thread.tid()));
      if (thread.javaId() != 0) {
        indices.add(dictionary.attribute("thread.id", thread.javaId()));
      }
      if (subject.virtualThreadId() != 0) {
        indices.add(
            dictionary.attribute("stackweave.virtual_thread.id", subject.virtualThreadId()));
      }
    }
    return indices;
  }
}
