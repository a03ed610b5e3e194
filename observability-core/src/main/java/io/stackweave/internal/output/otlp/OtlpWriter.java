package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.ListIterator;
import java.util.Map;
import java.util.UUID;

/** Encodes a recording as ExportProfilesServiceRequest messages. */
public final class OtlpWriter {
  /** Pyroscope refuses a profile with more. */
  static final int MAX_SAMPLES = 16_000;

  /**
   * A request ends with the sample that takes it past this. That leaves room for one huge stack
   * under gRPC's 4 MiB, and keeps an ordinary request under Pyroscope's burst of 2 MB.
   */
  private static final long FULL_BYTES = 3 << 19;

  private OtlpWriter() {}

  /**
   * Writes one request of any size, and leaves the stream open. Equal recordings give equal bytes.
   */
  public static void write(Recording recording, OutputStream out) throws IOException {
    Request request = new Request(recording, true);
    recording.samples().forEach(request::add);
    Header header = recording.header();
    Map<String, Object> resource =
        Map.of(
            "service.name", "unknown_service:java",
            "host.name", header.host(),
            "process.pid", header.pid(),
            "process.runtime.description", header.vm());
    request.encode(resource, new byte[0], true).writeTo(out);
  }

  /**
   * Requests that receivers accept at their default limits, each encoded when it is asked for. Each
   * stands alone, and together they hold every sample once. A recording with no sample gives none.
   */
  public static Iterator<byte[]> split(
      Recording whole, Map<String, ?> resource, boolean threadAttributes) {
    Recording recording = whole.waiters();
    ListIterator<Sample> samples = recording.samples().listIterator();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return samples.hasNext();
      }

      @Override
      public byte[] next() {
        boolean first = !samples.hasPrevious();
        Request request = new Request(recording, threadAttributes);
        do {
          request.add(samples.next());
        } while (samples.hasNext()
            && request.sampleCount() < MAX_SAMPLES
            && request.expandedBytes() < FULL_BYTES);
        return request.encode(resource, newProfileId(), first).toBytes();
      }
    };
  }

  private static byte[] newProfileId() {
    UUID id = UUID.randomUUID();
    return ByteBuffer.allocate(16)
        .putLong(id.getMostSignificantBits())
        .putLong(id.getLeastSignificantBits())
        .array();
  }
}
