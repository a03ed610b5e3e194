package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.output.protobuf.Message;
import io.stackweave.internal.output.protobuf.PhysicalStacks;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A ProfilesDictionary, or a piece of one. It holds only what was asked of it, each thing once. */
final class Dictionary {
  private static final int LINKS = 4;

  /** A stack's index, and its number of locations. */
  record Stack(int index, int depth) {}

  private final Definitions definitions;
  private final List<Entries> tables;
  private final Entries mappings;
  private final Entries locations;
  private final Entries functions;
  private final Entries links;
  private final Entries strings;
  private final Entries attributes;
  private final Entries stacks;
  private final Map<Integer, Stack> stacksByContext = new HashMap<>();
  private final Map<Mapping, Integer> mappingIndices = new HashMap<>();
  private final PhysicalStacks physicalStacks;

  Dictionary(Definitions definitions) {
    this(
        definitions,
        IntStream.rangeClosed(1, 7)
            .mapToObj(
                field ->
                    Entries.startingWith(
                        field, field == LINKS ? encode(new SpanLink(0, 0, 0)) : new Message()))
            .toList());
  }

  private Dictionary(Definitions definitions, List<Entries> tables) {
    this.definitions = definitions;
    this.tables = tables;
    mappings = tables.get(0);
    locations = tables.get(1);
    functions = tables.get(2);
    links = tables.get(3);
    strings = tables.get(4);
    attributes = tables.get(5);
    stacks = tables.get(6);
    physicalStacks = new PhysicalStacks(definitions, this::location);
  }

  /** The piece that follows this one in the same request. It starts with an empty memory. */
  Dictionary next() {
    return new Dictionary(definitions, tables.stream().map(Entries::next).toList());
  }

  /** How many calling contexts it remembers. */
  int contexts() {
    return stacksByContext.size();
  }

  Stack stack(int context) {
    return stacksByContext.computeIfAbsent(
        context,
        leaf -> {
          long[] stack = physicalStacks.locations(leaf);
          return new Stack(stacks.intern(new Message().numbers(1, stack)), stack.length);
        });
  }

  int link(@Nullable SpanLink span) {
    return span == null ? 0 : links.intern(encode(span));
  }

  int attribute(String key, Object value) {
    return attributes.intern(
        new Message().number(1, strings.intern(key)).message(2, Values.anyValue(value)));
  }

  Message valueType(String type, String unit) {
    return new Message().number(1, strings.intern(type)).number(2, strings.intern(unit));
  }

  int size() {
    int size = 0;
    for (Entries table : tables) {
      size += table.size();
    }
    return size;
  }

  /** Writes it as the field of a request. */
  void writeTo(OutputStream out) throws IOException {
    new Message().opening(2, size()).writeTo(out);
    for (Entries table : tables) {
      table.writeTo(out);
    }
  }

  private static Message encode(SpanLink span) {
    return new Message()
        .bytes(
            1, ByteBuffer.allocate(16).putLong(span.traceHigh()).putLong(span.traceLow()).array())
        .bytes(2, ByteBuffer.allocate(8).putLong(span.span()).array());
  }

  private int location(List<Frame> frames) {
    Frame physical = frames.get(frames.size() - 1);
    Mapping module = physical.region().mapping();
    Message location =
        new Message()
            .number(1, module == null ? 0 : mappingIndices.computeIfAbsent(module, this::mapping))
            .number(2, physical.address());
    for (Frame frame : frames) {
      location.message(
          3,
          new Message().number(1, function(frame)).number(2, Math.max(0, frame.source().line())));
    }
    FrameKind kind = physical.kind();
    // devfiler refuses a location with no type, or with one that it does not know.
    int type =
        attribute(
            "profile.frame.type",
            kind == FrameKind.NATIVE || kind == FrameKind.KERNEL ? kind.toString() : "jvm");
    return locations.intern(
        location.numbers(4, type, attribute("stackweave.frame.kind", kind.toString())));
  }

  private int function(Frame frame) {
    return functions.intern(
        new Message()
            .number(1, strings.intern(frame.name()))
            .number(2, strings.intern(frame.region().canonicalName()))
            .number(3, strings.intern(frame.source().file())));
  }

  private int mapping(Mapping module) {
    LongStream.Builder ids = LongStream.builder();
    if (!module.buildId().isEmpty()) {
      ids.add(attribute("process.executable.build_id.gnu", module.buildId()));
    }
    if (!module.fileHash().isEmpty()) {
      ids.add(attribute("process.executable.build_id.htlhash", module.fileHash()));
    }
    return mappings.intern(
        new Message()
            .number(1, module.start())
            .number(2, module.limit())
            .number(3, module.fileOffset())
            .number(4, strings.intern(module.path()))
            .numbers(5, ids.build().toArray()));
  }
}
