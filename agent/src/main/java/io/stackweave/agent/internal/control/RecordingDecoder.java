package io.stackweave.agent.internal.control;

import io.stackweave.Event;
import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what {@link RecordingEncoder} writes. */
final class RecordingDecoder {
  private static final List<Event> EVENTS = List.of(Event.values());
  private static final List<FrameKind> KINDS = List.of(FrameKind.values());
  private static final List<ClassOrigin.Owner> OWNERS = List.of(ClassOrigin.Owner.values());
  private static final List<ThreadState> STATES = List.of(ThreadState.values());

  private final WireInput in;
  private final List<Mapping> mappings = new ArrayList<>();

  RecordingDecoder(DataInputStream in) {
    this.in = new WireInput(in);
  }

  Recording read() throws IOException {
    Header header = header();
    Definitions.Builder definitions = new Definitions.Builder();
    List<Integer> frames = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      frames.add(definitions.frame(frame()));
    }
    List<Integer> contexts = new ArrayList<>();
    for (long left = in.number(); left > 0; left--) {
      int parent = contexts.size() - in.integer();
      contexts.add(
          definitions.context(
              parent == Definitions.NO_CONTEXT ? parent : contexts.get(parent),
              frames.get(in.integer())));
    }
    for (long left = in.number(); left > 0; left--) {
      definitions.location(location());
    }
    Samples samples = new Samples();
    for (long left = in.number(); left > 0; left--) {
      samples.add(sample(header.startNanos(), contexts));
    }
    return new Recording(header, definitions.build(), samples);
  }

  private Header header() throws IOException {
    return new Header(
        in.number(),
        new InterruptGenerator(EVENTS.get(in.integer()), in.number()),
        in.number(),
        in.number(),
        in.number(),
        in.number(),
        in.string(),
        in.strings(),
        in.string(),
        in.number(),
        in.string(),
        properties());
  }

  private Frame frame() throws IOException {
    return new Frame(
        new Region(
            in.string(),
            in.string(),
            mapping(),
            new ClassOrigin(OWNERS.get(in.integer()), in.string())),
        new SourceCodeLocation(in.string(), in.integer()),
        KINDS.get(in.integer()),
        in.flag(),
        in.integer() - 1,
        in.integer(),
        in.number());
  }

  private @Nullable Mapping mapping() throws IOException {
    int index = in.integer() - 1;
    if (index == mappings.size()) {
      mappings.add(
          new Mapping(
              in.string(),
              in.string(),
              in.string(),
              in.string(),
              in.number(),
              in.number(),
              in.number()));
    }
    return index < 0 ? null : mappings.get(index);
  }

  private Location location() throws IOException {
    return new Location(
        in.string(), in.integer(), in.number(), in.flag(), in.integer(), in.number(), properties());
  }

  private Map<String, String> properties() throws IOException {
    Map<String, String> properties = new HashMap<>();
    for (long left = in.number(); left > 0; left--) {
      properties.put(in.string(), in.string());
    }
    return properties;
  }

  private Sample sample(long startNanos, List<Integer> contexts) throws IOException {
    return new Sample(
        startNanos + in.number(),
        in.integer(),
        contexts.get(in.integer()),
        in.number(),
        STATES.get(in.integer()),
        span(),
        in.number());
  }

  private @Nullable SpanLink span() throws IOException {
    long span = in.number();
    return span == 0 ? null : new SpanLink(in.number(), in.number(), span);
  }
}
