package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.protobuf.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * Writes a recording as one ExportProfilesServiceRequest of any size, in bounded memory.
 *
 * <p>It goes over the samples twice, a batch at a time. The first pass writes the dictionary and
 * measures the samples, whose length must come before them; the second writes them. Each batch adds
 * a piece of the dictionary, and a protobuf reader joins the pieces of a message.
 */
public final class OtlpWriter {
  private static final int BATCH_BYTES = 1 << 19;

  /** The most heap that {@link #write} takes. */
  public static final long HEAP_NEEDED = Batch.heapNeeded(BATCH_BYTES);

  private final Recording recording;
  private final SampleLabels labels;
  private final Envelope envelope;
  private Message head = new Message();

  private OtlpWriter(Recording recording) {
    this.recording = recording;
    Map<String, Object> resource = new HashMap<>(process(recording.header()));
    resource.put("service.name", "unknown_service:java");
    Shape shape =
        new Shape(
            resource,
            0,
            false,
            Shape.Threads.ALL,
            false,
            BATCH_BYTES,
            LongUnaryOperator.identity());
    labels = new SampleLabels(recording, shape);
    envelope = new Envelope(recording, shape, labels.notes());
  }

  /** Leaves the stream open. Equal recordings give equal bytes. */
  public static void write(Recording recording, OutputStream out) throws IOException {
    OtlpWriter writer = new OtlpWriter(recording);
    long sampleBytes = writer.pass(out, OutputStream.nullOutputStream());
    writer.envelope.opening(writer.head, sampleBytes).writeTo(out);
    writer.pass(OutputStream.nullOutputStream(), out);
  }

  /** The resource attributes that tell which process a capture is of. */
  public static Map<String, Object> process(Header header) {
    return Map.of(
        "host.name", header.host(),
        "process.pid", header.pid(),
        "process.runtime.description", header.vm());
  }

  /** Returns the size of the samples. */
  private long pass(OutputStream dictionaryOut, OutputStream samplesOut) throws IOException {
    Header header = recording.header();
    Dictionary dictionary = new Dictionary(recording.definitions());
    head = envelope.head(dictionary, header.startNanos(), header.durationNanos(), true);
    Iterator<Sample> samples = recording.samples().iterator();
    long sampleBytes = 0;
    do {
      Batch batch = new Batch(dictionary, labels, BATCH_BYTES);
      while (samples.hasNext() && !batch.full()) {
        batch.add(samples.next());
      }
      Message encoded = batch.encode(envelope.scale());
      sampleBytes += encoded.size();
      encoded.writeTo(samplesOut);
      dictionary.writeTo(dictionaryOut);
      dictionary = dictionary.next();
    } while (samples.hasNext());
    return sampleBytes;
  }
}
