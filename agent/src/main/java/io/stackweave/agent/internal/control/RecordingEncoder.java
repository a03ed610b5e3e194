package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Streams a recording to the command line as it lies in memory. This runs once, cold, in the
 * application's JVM, so it sorts, converts and compresses nothing: any real format would cost that
 * JVM more time and heap than the sampling did. {@link RecordingDecoder} reads it.
 *
 * <p>Numbers take seven bits to a byte. A string or a mapping is written at its first use, after
 * the index that stands for it from then on.
 */
@SuppressWarnings("EnumOrdinal") // Both ends have the same protocol, and so the same enums.
final class RecordingEncoder {
  private static final int LONGEST_NUMBER = 10;

  private final OutputStream out;
  private final byte[] buffer = new byte[8192];
  private final Map<String, Integer> strings = new HashMap<>();
  private final IdentityHashMap<Mapping, Integer> mappings = new IdentityHashMap<>();
  private int used;

  RecordingEncoder(OutputStream out) {
    this.out = out;
  }

  void write(Recording recording) throws IOException {
    header(recording.header());
    Definitions definitions = recording.definitions();
    number(definitions.frames().size());
    for (Frame frame : definitions.frames()) {
      frame(frame);
    }
    number(definitions.contextCount());
    for (int context = 0; context < definitions.contextCount(); context++) {
      number(context - definitions.parent(context));
      number(definitions.frameId(context));
    }
    number(definitions.locations().size());
    for (Location location : definitions.locations()) {
      location(location);
    }
    number(recording.samples().size());
    for (int index = 0; index < recording.samples().size(); index++) {
      sample(recording.samples().get(index), recording.header().startNanos());
    }
    drain();
  }

  private void header(Header header) throws IOException {
    number(header.id());
    number(header.event().ordinal());
    number(header.generator().interval());
    number(header.startNanos());
    number(header.durationNanos());
    number(header.lost());
    number(header.processCpuNanos());
    string(header.reason());
    number(header.notes().size());
    for (String note : header.notes()) {
      string(note);
    }
    string(header.host());
    number(header.pid());
    string(header.vm());
  }

  private void frame(Frame frame) throws IOException {
    string(frame.region().name());
    string(frame.region().canonicalName());
    mapping(frame.region().mapping());
    string(frame.source().file());
    number(frame.source().line());
    number(frame.kind().ordinal());
    number(frame.inlined() ? 1 : 0);
    number(frame.bci() + 1L);
    number(frame.tier());
    number(frame.address());
  }

  private void mapping(@Nullable Mapping mapping) throws IOException {
    Integer known = mapping == null ? Integer.valueOf(0) : mappings.get(mapping);
    number(known == null ? mappings.size() + 1 : known);
    if (mapping != null && known == null) {
      mappings.put(mapping, mappings.size() + 1);
      string(mapping.name());
      string(mapping.path());
      string(mapping.buildId());
      string(mapping.fileHash());
      number(mapping.start());
      number(mapping.limit());
      number(mapping.fileOffset());
    }
  }

  private void location(Location location) throws IOException {
    string(location.name());
    number(location.tid());
    number(location.javaId());
    number(location.daemon() ? 1 : 0);
    number(location.priority());
    number(location.cpuNanos());
    number(location.properties().size());
    for (Map.Entry<String, String> property : location.properties().entrySet()) {
      string(property.getKey());
      string(property.getValue());
    }
  }

  private void sample(Sample sample, long startNanos) throws IOException {
    number(sample.timeNanos() - startNanos);
    number(sample.location());
    number(sample.context());
    number(sample.weight());
    number(sample.state().ordinal());
    SpanLink span = sample.span();
    number(span == null ? 0 : span.span());
    if (span != null && span.span() != 0) {
      number(span.traceHigh());
      number(span.traceLow());
    }
    number(sample.virtualThreadId());
  }

  private void string(String text) throws IOException {
    Integer known = strings.get(text);
    number(known == null ? strings.size() : known);
    if (known == null) {
      strings.put(text, strings.size());
      byte[] bytes = text.getBytes(UTF_8);
      number(bytes.length);
      if (bytes.length > buffer.length - used) {
        drain();
        out.write(bytes);
      } else {
        System.arraycopy(bytes, 0, buffer, used, bytes.length);
        used += bytes.length;
      }
    }
  }

  private void number(long value) throws IOException {
    if (buffer.length - used < LONGEST_NUMBER) {
      drain();
    }
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      buffer[used++] = (byte) (rest | 0x80);
    }
    buffer[used++] = (byte) rest;
  }

  private void drain() throws IOException {
    out.write(buffer, 0, used);
    used = 0;
  }
}
