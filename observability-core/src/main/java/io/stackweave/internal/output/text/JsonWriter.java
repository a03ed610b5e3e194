package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.ClassOrigin;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the JSON format: the header, then one line for each distinct stack, heaviest first. */
public final class JsonWriter {
  private static final int VERSION = 1;

  /** What sets stacks apart, besides their frames. */
  private record Stack(
      int location, ThreadState state, @Nullable SpanLink span, long virtualThreadId) {}

  /** Keeps the text of recent frames only, since that of all could outweigh the recording. */
  private static final class FrameTexts {
    private static final int SLOTS = 8192;

    private final List<Frame> frames;
    private final int[] ids = new int[SLOTS];
    private final String[] texts = new String[SLOTS];

    FrameTexts(List<Frame> frames) {
      this.frames = frames;
      Arrays.fill(ids, -1);
    }

    String get(int id) {
      int slot = id % SLOTS;
      if (ids[slot] != id) {
        ids[slot] = id;
        texts[slot] = frame(frames.get(id)).toString();
      }
      return texts[slot];
    }
  }

  private JsonWriter() {}

  public static void write(Recording recording, Appendable out) throws IOException {
    Interner<Stack> stacks = new Interner<>();
    Tally counts = new Tally();
    SingleWaits single = new SingleWaits(recording);
    Map<Integer, StringBuilder> waits = new HashMap<>();
    for (Sample s : recording.samples()) {
      Stack stack = new Stack(s.location(), s.state(), s.span(), s.virtualThreadId());
      int entry = counts.add(stacks.idOf(stack), s.context(), s.weight());
      if (single.nanos(s) > 0) {
        long millis = (s.timeNanos() - recording.header().startNanos()) / 1_000_000;
        waits
            .computeIfAbsent(entry, first -> new StringBuilder())
            .append(",[" + millis + "," + s.weight() + "]");
      }
    }
    Definitions definitions = recording.definitions();
    RootSpans roots = RootSpans.of(recording.header());
    FrameTexts frames = new FrameTexts(definitions.frames());
    out.append(header(recording).unclosed());
    VitalsJson.write(recording, out);
    out.append(",\"stacks\":[");
    String separator = "\n";
    for (int entry : counts.heaviestFirst()) {
      Stack stack = stacks.values().get(counts.first(entry));
      int leaf = counts.second(entry);
      JsonObject head =
          new JsonObject()
              .put("thread", thread(definitions, stack))
              .put("count", counts.weight(entry));
      SpanLink span = stack.span();
      if (span != null) {
        head.put("traceId", span.traceId()).put("spanId", span.spanId());
        if (!roots.nameOf(span).isEmpty()) {
          head.put("rootSpan", roots.nameOf(span));
        }
      }
      out.append(separator).append(head.unclosed());
      StringBuilder own = waits.get(entry);
      if (own != null) {
        out.append(",\"waits\":[").append(own, 1, own.length()).append(']');
      }
      out.append(",\"frames\":[");
      for (int at = leaf; at != Definitions.NO_CONTEXT; at = definitions.parent(at)) {
        out.append(at == leaf ? "" : ",").append(frames.get(definitions.frameId(at)));
      }
      out.append("]}");
      separator = ",\n";
    }
    out.append("\n]}\n");
  }

  private static JsonObject header(Recording recording) {
    Header header = recording.header();
    long queued = Queue.weightIn(recording);
    JsonObject gaps = new JsonObject();
    recording.gaps().forEach(gaps::put);
    JsonObject json =
        new JsonObject()
            .put("version", VERSION)
            .put("event", header.event().toString())
            .put("unit", header.generator().unit().toString())
            .put("id", header.id())
            .put("start", Instant.EPOCH.plusNanos(header.startNanos()).toString())
            .put("durationNanos", header.durationNanos())
            .put("intervalNanos", header.generator().intervalNanos())
            .put("count", recording.samples().totalWeight() - queued)
            .put("lost", header.lost())
            .put("gaps", gaps);
    if (queued > 0) {
      json.put("queuedCount", queued);
    }
    if (header.generator().intervalEvents() > 0) {
      json.put("intervalEvents", header.generator().intervalEvents());
    }
    if (header.generator().intervalBytes() > 0) {
      json.put("intervalBytes", header.generator().intervalBytes());
    }
    if (header.processCpuNanos() >= 0) {
      json.put("processCpuNanos", header.processCpuNanos())
          .put("uncoveredCpuNanos", recording.uncoveredCpuNanos());
    }
    if (!header.properties().isEmpty()) {
      JsonObject properties = new JsonObject();
      header.properties().forEach(properties::put);
      json.put("properties", properties);
    }
    return json.put("reason", header.reason())
        .putTexts("notes", header.notes())
        .put("host", header.host())
        .put("pid", header.pid())
        .put("vm", header.vm());
  }

  private static JsonObject frame(Frame frame) {
    JsonObject json =
        new JsonObject().put("name", frame.name()).put("kind", frame.kind().toString());
    if (frame.inlined()) {
      json.put("inlined", true);
    }
    if (!frame.source().file().isEmpty()) {
      json.put("file", frame.source().file());
    }
    if (frame.source().line() > 0) {
      json.put("line", frame.source().line());
    } else if (frame.source().line() == SourceCodeLocation.NATIVE_METHOD) {
      json.put("nativeMethod", true);
    }
    if (frame.bci() >= 0) {
      json.put("bci", frame.bci());
    }
    if (frame.tier() > 0) {
      json.put("tier", frame.tier());
    }
    Mapping mapping = frame.region().mapping();
    if (mapping != null) {
      json.put("module", mapping.name());
    }
    if (frame.origin().owner() != ClassOrigin.Owner.UNKNOWN) {
      json.put("owner", frame.origin().owner().toString());
    }
    if (!frame.origin().source().isEmpty()) {
      json.put("source", frame.origin().source());
    }
    if (frame.address() != 0) {
      json.put("address", "0x" + Long.toHexString(frame.address()));
    }
    if (!frame.region().canonicalName().equals(frame.name())) {
      json.put("canonicalName", frame.region().canonicalName());
    }
    return json;
  }

  private static JsonObject thread(Definitions definitions, Stack stack) {
    Location thread = definitions.locations().get(stack.location());
    JsonObject json =
        new JsonObject()
            .put("name", thread.name())
            .put("tid", thread.tid())
            .put("state", stack.state().name());
    if (thread.javaId() != 0) {
      json.put("javaId", thread.javaId())
          .put("daemon", thread.daemon())
          .put("priority", thread.priority());
    }
    if (thread.isVirtual()) {
      json.put("virtual", true);
    }
    if (stack.virtualThreadId() != 0) {
      json.put("virtualThreadId", stack.virtualThreadId());
    }
    if (thread.cpuNanos() >= 0) {
      json.put("cpuNanos", thread.cpuNanos());
    }
    if (!thread.properties().isEmpty()) {
      JsonObject properties = new JsonObject();
      thread.properties().forEach(properties::put);
      json.put("properties", properties);
    }
    return json;
  }
}
