package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.Event;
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
import java.io.EOFException;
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
  private static final List<ThreadState> STATES = List.of(ThreadState.values());

  private final DataInputStream in;
  private final List<String> strings = new ArrayList<>();
  private final List<Mapping> mappings = new ArrayList<>();

  RecordingDecoder(DataInputStream in) {
    this.in = in;
  }

  Recording read() throws IOException {
    Header header = header();
    Definitions.Builder definitions = new Definitions.Builder();
    List<Integer> frames = new ArrayList<>();
    for (long left = number(); left > 0; left--) {
      frames.add(definitions.frame(frame()));
    }
    List<Integer> contexts = new ArrayList<>();
    for (long left = number(); left > 0; left--) {
      int parent = contexts.size() - integer();
      contexts.add(
          definitions.context(
              parent == Definitions.NO_CONTEXT ? parent : contexts.get(parent),
              frames.get(integer())));
    }
    for (long left = number(); left > 0; left--) {
      definitions.location(location());
    }
    Samples samples = new Samples();
    for (long left = number(); left > 0; left--) {
      samples.add(sample(header.startNanos(), contexts));
    }
    return new Recording(header, definitions.build(), samples);
  }

  private Header header() throws IOException {
    return new Header(
        number(),
        new InterruptGenerator(EVENTS.get(integer()), number()),
        number(),
        number(),
        number(),
        number(),
        string(),
        notes(),
        string(),
        number(),
        string());
  }

  private List<String> notes() throws IOException {
    List<String> notes = new ArrayList<>();
    for (long left = number(); left > 0; left--) {
      notes.add(string());
    }
    return notes;
  }

  private Frame frame() throws IOException {
    return new Frame(
        new Region(string(), string(), mapping()),
        new SourceCodeLocation(string(), integer()),
        KINDS.get(integer()),
        number() != 0,
        integer() - 1,
        integer(),
        number());
  }

  private @Nullable Mapping mapping() throws IOException {
    int index = integer() - 1;
    if (index == mappings.size()) {
      mappings.add(
          new Mapping(string(), string(), string(), string(), number(), number(), number()));
    }
    return index < 0 ? null : mappings.get(index);
  }

  private Location location() throws IOException {
    return new Location(
        string(), integer(), number(), number() != 0, integer(), number(), properties());
  }

  private Map<String, String> properties() throws IOException {
    Map<String, String> properties = new HashMap<>();
    for (long left = number(); left > 0; left--) {
      properties.put(string(), string());
    }
    return properties;
  }

  private Sample sample(long startNanos, List<Integer> contexts) throws IOException {
    return new Sample(
        startNanos + number(),
        integer(),
        contexts.get(integer()),
        number(),
        STATES.get(integer()),
        span(),
        number());
  }

  private @Nullable SpanLink span() throws IOException {
    long span = number();
    return span == 0 ? null : new SpanLink(number(), number(), span);
  }

  private String string() throws IOException {
    int index = integer();
    if (index == strings.size()) {
      int length = integer();
      byte[] bytes = in.readNBytes(length);
      if (bytes.length < length) {
        throw new EOFException();
      }
      strings.add(new String(bytes, UTF_8));
    }
    return strings.get(index);
  }

  private int integer() throws IOException {
    return (int) number();
  }

  private long number() throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = in.readUnsignedByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }
}
