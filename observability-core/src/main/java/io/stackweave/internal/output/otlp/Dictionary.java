package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.output.protobuf.Message;
import io.stackweave.internal.output.protobuf.PhysicalStacks;
import io.stackweave.internal.output.protobuf.Table;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One request's ProfilesDictionary. It holds only what was asked of it, and each thing once. */
final class Dictionary {
  /** A stack's index, and its number of locations. */
  record Stack(int index, int depth) {}

  private final Table mappings = Table.indexed(1, new Message());
  private final Table locations = Table.indexed(2, new Message());
  private final Table functions = Table.indexed(3, new Message());
  private final Table links = Table.indexed(4, encode(new SpanLink(0, 0, 0)));
  private final Table strings = Table.indexed(5, new Message());
  private final Table attributes = Table.indexed(6, new Message());
  private final Table stacks = Table.indexed(7, new Message());
  private final List<Table> tables =
      List.of(mappings, locations, functions, links, strings, attributes, stacks);

  private final Map<Integer, Stack> stacksByContext = new HashMap<>();
  private final Map<Mapping, Integer> mappingIndices = new HashMap<>();
  private final PhysicalStacks physicalStacks;

  Dictionary(Definitions definitions) {
    physicalStacks = new PhysicalStacks(definitions, this::location);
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

  long size() {
    long size = 0;
    for (Table table : tables) {
      size += table.entries().size();
    }
    return size;
  }

  Message encode() {
    Message dictionary = new Message();
    tables.forEach(table -> dictionary.merge(table.entries()));
    return dictionary;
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
    LongStream.Builder about = LongStream.builder();
    if (kind != FrameKind.GAP) {
      about.add(attribute("profile.frame.type", kind == FrameKind.NATIVE ? "native" : "jvm"));
    }
    about.add(attribute("stackweave.frame.kind", kind.toString()));
    return locations.intern(location.numbers(4, about.build().toArray()));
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
