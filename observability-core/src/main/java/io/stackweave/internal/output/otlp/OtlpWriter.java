package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.protobuf.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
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

  /** Of the threads' profile, and of the queued tasks' if there are any. */
  private final long[] sampleBytes;

  private OtlpWriter(Recording recording) {
    this.recording = recording;
    sampleBytes = new long[Queue.weightIn(recording) > 0 ? 2 : 1];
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
    writer.pass(out, OutputStream.nullOutputStream());
    writer.pass(OutputStream.nullOutputStream(), out);
  }

  /** The resource attributes that tell which process a capture is of. */
  public static Map<String, Object> process(Header header) {
    return Map.of(
        "host.name", header.host(),
        "process.pid", header.pid(),
        "process.runtime.description", header.vm());
  }

  private void pass(OutputStream dictionaryOut, OutputStream samplesOut) throws IOException {
    Header header = recording.header();
    List<Location> locations = recording.definitions().locations();
    Dictionary dictionary = new Dictionary(recording.definitions());
    for (int profile = 0; profile < sampleBytes.length; profile++) {
      boolean queued = profile > 0;
      Message head =
          envelope.head(dictionary, header.startNanos(), header.durationNanos(), !queued, queued);
      envelope.opening(head, sampleBytes[profile]).writeTo(samplesOut);
      Iterator<Sample> samples = recording.samples().iterator();
      sampleBytes[profile] = 0;
      do {
        Batch batch = new Batch(dictionary, labels, BATCH_BYTES);
        while (samples.hasNext() && !batch.full()) {
          Sample sample = samples.next();
          if (locations.get(sample.location()).isQueue() == queued) {
            batch.add(sample);
          }
        }
        Message encoded = batch.encode(envelope.scale());
        sampleBytes[profile] += encoded.size();
        encoded.writeTo(samplesOut);
        dictionary.writeTo(dictionaryOut);
        dictionary = dictionary.next();
      } while (samples.hasNext());
    }
  }
}
