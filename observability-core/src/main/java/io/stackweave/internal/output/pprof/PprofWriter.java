package io.stackweave.internal.output.pprof;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.protobuf.Message;
import io.stackweave.internal.output.protobuf.PhysicalStacks;
import io.stackweave.internal.output.protobuf.ProfileType;
import io.stackweave.internal.output.protobuf.Table;
import io.stackweave.internal.output.text.Wording;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Writes a recording for pprof. Field numbers are those of its profile.proto. */
public final class PprofWriter {
  /** Bounds the memory for merging equal samples. pprof merges what is left. */
  private static final int MAX_PENDING_SAMPLES = 1 << 14;

  /** pprof takes the first mapping for the program, so it is the one that holds the JVM's code. */
  private static final Mapping JVM_CODE = new Mapping("java", "java", "", "", 0, 0, 0);

  private final Table mappings = Table.withIds(3);
  private final Table locations = Table.withIds(4);
  private final Table functions = Table.withIds(5);
  private final Table strings = Table.indexed(6, new Message());
  private final Recording recording;
  private final Header header;
  private final boolean hasQueues;
  private final RootSpans roots;
  private final PhysicalStacks stacks;

  private PprofWriter(Recording recording) {
    this.recording = recording;
    roots = RootSpans.of(recording.header());
    hasQueues = Queue.weightIn(recording) > 0;
    this.header = recording.header();
    this.stacks = new PhysicalStacks(recording.definitions(), this::location);
  }

  /** Leaves the stream flushed and open. */
  public static void write(Recording recording, OutputStream out) throws IOException {
    try (OutputStream gzip = new BufferedOutputStream(new GZIPOutputStream(new KeptOpen(out)))) {
      new PprofWriter(recording).writeProfile(gzip);
    }
  }

  private void writeProfile(OutputStream out) throws IOException {
    mapping(JVM_CODE);
    description().writeTo(out);
    Map<Sample, Long> totals = new LinkedHashMap<>();
    for (Sample sample : recording.samples()) {
      totals.merge(identity(sample), sample.weight(), Long::sum);
      if (totals.size() == MAX_PENDING_SAMPLES) {
        drain(totals, out);
      }
    }
    drain(totals, out);
    for (Table table : List.of(mappings, locations, functions, strings)) {
      table.entries().writeTo(out);
    }
  }

  private Message description() {
    Message profile =
        new Message().number(9, header.startNanos()).number(10, header.durationNanos());
    if (header.event() == Event.SNAPSHOT) {
      profile.message(1, valueType("threads", "count"));
    } else if (header.event().unit() != Unit.INTERVALS) {
      ProfileType type = ProfileType.of(header.event());
      profile.message(1, valueType(type.sampleType(), type.sampleUnit()));
      profile.message(11, valueType(type.periodType(), type.periodUnit()));
      profile.number(12, type.period(header.generator()));
    } else {
      Message time = valueType(header.event().toString(), "nanoseconds");
      profile.message(1, valueType("samples", "count")).message(1, time);
      if (hasQueues) {
        // A type of its own keeps it out of the totals of wall, which stays the default.
        profile.message(1, valueType("queued", "nanoseconds")).number(14, strings.intern("wall"));
      }
      profile.message(11, time).number(12, header.generator().periodNanos());
    }
    List<String> comments = new ArrayList<>(header.notes());
    comments.add(0, header.vm() + ", process " + header.pid() + " on " + header.host());
    if (!header.reason().isEmpty()) {
      comments.add("Reason: " + header.reason());
    }
    Wording.uncovered(recording).ifPresent(comments::add);
    if (header.lost() > 0) {
      comments.add(
          "Lost "
              + (header.event().unit() == Unit.INTERVALS || header.event() == Event.SNAPSHOT
                  ? "samples"
                  : header.event().unit())
              + ": "
              + header.lost());
    }
    return profile.numbers(13, comments.stream().mapToLong(strings::intern).toArray());
  }

  private static Sample identity(Sample sample) {
    return new Sample(
        0,
        sample.location(),
        sample.context(),
        0,
        sample.state(),
        sample.span(),
        sample.virtualThreadId());
  }

  private void drain(Map<Sample, Long> totals, OutputStream out) throws IOException {
    for (Map.Entry<Sample, Long> total : totals.entrySet()) {
      new Message().message(2, sample(total.getKey(), total.getValue())).writeTo(out);
    }
    totals.clear();
  }

  private Message sample(Sample sample, long weight) {
    Message message = new Message().numbers(1, stacks.locations(sample.context()));
    Location thread = recording.definitions().locations().get(sample.location());
    long nanos = weight * header.generator().periodNanos();
    if (header.event().unit() != Unit.INTERVALS) {
      message.numbers(2, weight);
    } else if (!hasQueues) {
      message.numbers(2, weight, nanos);
    } else if (thread.isQueue()) {
      message.numbers(2, 0, 0, nanos);
    } else {
      message.numbers(2, weight, nanos, 0);
    }
    if (thread.isQueue()) {
      label(message, "queue", Queue.of(thread.properties()).pool());
      return message;
    }
    label(message, "thread", thread.name());
    label(message, "tid", Integer.toString(thread.tid()));
    if (sample.state() != ThreadState.UNKNOWN) {
      label(message, "state", sample.state().name());
    }
    if (sample.virtualThreadId() != 0) {
      label(message, "virtual_thread", Long.toString(sample.virtualThreadId()));
    }
    SpanLink span = sample.span();
    if (span != null) {
      label(message, "trace_id", span.traceId());
      label(message, "span_id", span.spanId());
      if (!roots.nameOf(span).isEmpty()) {
        label(message, "root_span", roots.nameOf(span));
      }
    }
    return message;
  }

  private void label(Message sample, String key, String value) {
    sample.message(
        3, new Message().number(1, strings.intern(key)).number(2, strings.intern(value)));
  }

  private int location(List<Frame> frames) {
    Frame physical = frames.get(frames.size() - 1);
    Mapping module = physical.region().mapping();
    Message location =
        new Message()
            .number(2, mapping(module == null ? JVM_CODE : module))
            .number(3, physical.address());
    for (Frame frame : frames) {
      location.message(
          4,
          new Message().number(1, function(frame)).number(2, Math.max(0, frame.source().line())));
    }
    return locations.intern(location);
  }

  private int function(Frame frame) {
    Region region = frame.region();
    // pprof rewrites a name that equals its system name, taking it for a mangled one.
    String systemName = region.canonicalName().equals(region.name()) ? "" : region.canonicalName();
    return functions.intern(
        new Message()
            .number(2, strings.intern(region.name()))
            .number(3, strings.intern(systemName))
            .number(4, strings.intern(frame.source().file())));
  }

  private int mapping(Mapping module) {
    Message mapping =
        new Message()
            .number(2, module.start())
            .number(3, module.limit())
            .number(4, module.fileOffset())
            .number(5, strings.intern(module.path()))
            .number(6, strings.intern(module.buildId()));
    // It has functions, files, lines and inlined frames: pprof is not to look them up again.
    return mappings.intern(mapping.number(7, 1).number(8, 1).number(9, 1).number(10, 1));
  }

  private Message valueType(String type, String unit) {
    return new Message().number(1, strings.intern(type)).number(2, strings.intern(unit));
  }

  /**
   * Lets the gzip stream be closed, which frees its native memory, without closing the caller's.
   */
  private static final class KeptOpen extends FilterOutputStream {
    KeptOpen(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      flush();
    }
  }
}
