package io.stackweave.internal.bridge;

import io.stackweave.Capture;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.otlp.OtlpWriter;
import io.stackweave.internal.output.otlp.Parts;
import io.stackweave.internal.output.otlp.Shape;
import io.stackweave.internal.output.otlp.Shape.Threads;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A capture as an OTLP exporter needs it. */
public final class OtlpProfile {
  /** The largest size of a request that receivers accept at their default limits. */
  public static final int FULL_REQUEST_BYTES = Parts.FULL_BYTES;

  private final Capture capture;
  private final Recording recording;
  private final boolean apart;

  /** With {@code apart}, it gets a type of its own, so that a store does not add it to others. */
  public OtlpProfile(Capture capture, boolean apart) {
    this.capture = capture;
    this.recording = RecordedCapture.recordingOf(capture);
    this.apart = apart;
  }

  /** Differs between two cuts of one capture, such as those of two traces, but for chance. */
  public static int fingerprint(Capture capture) {
    Samples samples = RecordedCapture.recordingOf(capture).samples();
    return samples.isEmpty() ? 0 : Objects.hash(samples.get(0), samples.get(samples.size() - 1));
  }

  public Capture capture() {
    return capture;
  }

  public boolean apart() {
    return apart;
  }

  /** About how much heap it takes. */
  public long bytes() {
    return recording.bytes();
  }

  /** The most heap that encoding and holding one of its requests, of at most that size, takes. */
  public long heapNeeded(int requestBytes) {
    return Parts.heapNeeded(recording, requestBytes);
  }

  /** The resource attributes that tell which process it is of. */
  public Map<String, Object> process() {
    return OtlpWriter.process(recording.header());
  }

  /**
   * What the exporter decides about a profile's requests.
   *
   * @param threadAttributes null for the default: a capture's busiest threads, none of a period's
   * @param freeTime gives the first time, from the one given on, that no other profile starts at
   */
  public record Layout(
      Map<String, ?> resource,
      int droppedAttributes,
      boolean resourceOnSamples,
      @Nullable Boolean threadAttributes,
      int requestBytes,
      LongUnaryOperator freeTime) {}

  /** Splits it into requests that stand alone. */
  public Requests requests(Layout layout) {
    Boolean wanted = layout.threadAttributes();
    Threads byDefault = capture.id() == 0 ? Threads.NONE : Threads.BUSIEST;
    Shape shape =
        new Shape(
            layout.resource(),
            layout.droppedAttributes(),
            layout.resourceOnSamples(),
            wanted == null ? byDefault : wanted ? Threads.ALL : Threads.NONE,
            apart,
            layout.requestBytes(),
            layout.freeTime());
    return new Requests(new Parts(recording, shape));
  }

  /** Each is encoded when it is asked for. */
  public static final class Requests {
    private final Parts parts;

    private Requests(Parts parts) {
      this.parts = parts;
    }

    public boolean hasNext() {
      return parts.hasNext();
    }

    public byte[] next() {
      return parts.next();
    }

    /** About the size that the latest one has in a store, whose limit on the rate counts that. */
    public long storedBytes() {
      return parts.storedBytes();
    }
  }
}
