package io.stackweave.agent.internal.control;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import java.io.IOException;
import java.io.OutputStream;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Streams a recording to the command line as it lies in memory. This runs once, cold, in the
 * application's JVM, so it sorts, converts and compresses nothing: any real format would cost that
 * JVM more time and heap than the sampling did. {@link RecordingDecoder} reads it.
 *
 * <p>A mapping is written at its first use, after the index that stands for it from then on.
 */
@SuppressWarnings("EnumOrdinal") // Both ends have the same protocol, and so the same enums.
final class RecordingEncoder {
  private final WireOutput out;
  private final IdentityHashMap<Mapping, Integer> mappings = new IdentityHashMap<>();

  RecordingEncoder(OutputStream out) {
    this.out = new WireOutput(out);
  }

  void write(Recording recording) throws IOException {
    header(recording.header());
    Definitions definitions = recording.definitions();
    out.number(definitions.frames().size());
    for (Frame frame : definitions.frames()) {
      frame(frame);
    }
    out.number(definitions.contextCount());
    for (int context = 0; context < definitions.contextCount(); context++) {
      out.number(context - definitions.parent(context));
      out.number(definitions.frameId(context));
    }
    out.number(definitions.locations().size());
    for (Location location : definitions.locations()) {
      location(location);
    }
    out.number(recording.samples().size());
    for (int index = 0; index < recording.samples().size(); index++) {
      sample(recording.samples().get(index), recording.header().startNanos());
    }
    out.finish();
  }

  private void header(Header header) throws IOException {
    out.number(header.id());
    out.number(header.event().ordinal());
    out.number(header.generator().interval());
    out.number(header.startNanos());
    out.number(header.durationNanos());
    out.number(header.lost());
    out.number(header.processCpuNanos());
    out.string(header.reason());
    out.strings(header.notes());
    out.string(header.host());
    out.number(header.pid());
    out.string(header.vm());
    properties(header.properties());
  }

  private void frame(Frame frame) throws IOException {
    out.string(frame.region().name());
    out.string(frame.region().canonicalName());
    mapping(frame.region().mapping());
    out.number(frame.origin().owner().ordinal());
    out.string(frame.origin().source());
    out.string(frame.source().file());
    out.number(frame.source().line());
    out.number(frame.kind().ordinal());
    out.flag(frame.inlined());
    out.number(frame.bci() + 1L);
    out.number(frame.tier());
    out.number(frame.address());
  }

  private void mapping(@Nullable Mapping mapping) throws IOException {
    Integer known = mapping == null ? Integer.valueOf(0) : mappings.get(mapping);
    out.number(known == null ? mappings.size() + 1 : known);
    if (mapping != null && known == null) {
      mappings.put(mapping, mappings.size() + 1);
      out.string(mapping.name());
      out.string(mapping.path());
      out.string(mapping.buildId());
      out.string(mapping.fileHash());
      out.number(mapping.start());
      out.number(mapping.limit());
      out.number(mapping.fileOffset());
    }
  }

  private void location(Location location) throws IOException {
    out.string(location.name());
    out.number(location.tid());
    out.number(location.javaId());
    out.flag(location.daemon());
    out.number(location.priority());
    out.number(location.cpuNanos());
    properties(location.properties());
  }

  private void properties(Map<String, String> properties) throws IOException {
    out.number(properties.size());
    for (Map.Entry<String, String> property : properties.entrySet()) {
      out.string(property.getKey());
      out.string(property.getValue());
    }
  }

  private void sample(Sample sample, long startNanos) throws IOException {
    out.number(sample.timeNanos() - startNanos);
    out.number(sample.location());
    out.number(sample.context());
    out.number(sample.weight());
    out.number(sample.state().ordinal());
    SpanLink span = sample.span();
    out.number(span == null ? 0 : span.span());
    if (span != null && span.span() != 0) {
      out.number(span.traceHigh());
      out.number(span.traceLow());
    }
    out.number(sample.virtualThreadId());
  }
}
