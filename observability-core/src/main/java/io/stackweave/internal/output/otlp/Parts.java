package io.stackweave.internal.output.otlp;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.protobuf.Message;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * A recording as requests that receivers accept at their default limits. Each stands alone, and
 * together they hold every sample once. Samples come in about the order of time, so each request is
 * a slice of time. Queued tasks follow the threads, in requests of their own.
 */
public final class Parts {
  /**
   * The most for {@link Shape#partBytes}. It leaves room for one huge stack under gRPC's 4 MiB, and
   * keeps an ordinary request under Pyroscope's burst of 2 MB.
   */
  public static final int FULL_BYTES = 3 << 19;

  /** Pyroscope takes a second profile of a series in the same millisecond for a repeat. */
  private static final long APART_NANOS = 1_000_000;

  private final Recording recording;
  private final Shape shape;
  private final SampleLabels labels;
  private final Envelope envelope;

  /** A lock's time counts once: under the waiters, if the recording has any. */
  private final boolean holders;

  private int position = -1;
  private boolean first = true;
  private boolean queued;
  private long startNanos;
  private long storedBytes;

  public Parts(Recording recording, Shape shape) {
    this.recording = recording;
    this.shape = shape;
    labels = new SampleLabels(recording, shape);
    envelope = new Envelope(recording, shape, labels.notes());
    holders = recording.showsHolders();
    startNanos = recording.header().startNanos();
    advance();
    turnToQueues();
  }

  /** The most heap that encoding and holding one request takes. */
  public static long heapNeeded(Recording recording, int partBytes) {
    // A sample takes up to ten times its packed size while it is in a batch.
    return Math.min(Batch.heapNeeded(partBytes), (1 << 18) + 10 * recording.bytes());
  }

  public boolean hasNext() {
    return position < recording.samples().size();
  }

  /** Encodes the next ExportProfilesServiceRequest. */
  public byte[] next() {
    Dictionary dictionary = new Dictionary(recording.definitions());
    Batch batch = new Batch(dictionary, labels, shape.partBytes());
    do {
      batch.add(upcoming());
      advance();
    } while (hasNext() && !batch.full());

    Header header = recording.header();
    long start = shape.freeTime().applyAsLong(startNanos);
    long end = header.startNanos() + header.durationNanos();
    if (hasNext()) {
      end = Math.max(start + APART_NANOS, Math.min(end, upcoming().timeNanos()));
    }
    Message head = envelope.head(dictionary, start, Math.max(1, end - start), first, queued);
    first = false;
    startNanos = end;
    turnToQueues();
    storedBytes = batch.storedBytes();
    return join(head.bytes(7, newProfileId()), batch.encode(envelope.scale()), dictionary);
  }

  /** About the size that the latest request has in a store. */
  public long storedBytes() {
    return storedBytes;
  }

  private byte[] join(Message head, Message samples, Dictionary dictionary) {
    Message opening = envelope.opening(head, samples.size());
    ByteArrayOutputStream request =
        new ByteArrayOutputStream(opening.size() + samples.size() + dictionary.size() + Long.BYTES);
    try {
      opening.writeTo(request);
      samples.writeTo(request);
      dictionary.writeTo(request);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return request.toByteArray();
  }

  private Sample upcoming() {
    return recording.samples().get(position);
  }

  private void advance() {
    do {
      position++;
    } while (hasNext() && !belongs(upcoming()));
  }

  private boolean belongs(Sample sample) {
    return sample.holder() == holders
        && recording.definitions().locations().get(sample.location()).isQueue() == queued;
  }

  private void turnToQueues() {
    if (!hasNext() && !queued) {
      queued = true;
      position = -1;
      startNanos = recording.header().startNanos();
      advance();
    }
  }

  private static byte[] newProfileId() {
    UUID id = UUID.randomUUID();
    return ByteBuffer.allocate(16)
        .putLong(id.getMostSignificantBits())
        .putLong(id.getLeastSignificantBits())
        .array();
  }
}
