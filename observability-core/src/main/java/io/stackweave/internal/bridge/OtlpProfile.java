package io.stackweave.internal.bridge;

import io.stackweave.Capture;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.otlp.OtlpWriter;
import java.util.Iterator;
import java.util.Map;

/** A capture as an OTLP exporter needs it. */
public final class OtlpProfile {
  private final Capture capture;
  private final Recording recording;

  public OtlpProfile(Capture capture) {
    this.capture = capture;
    this.recording = RecordedCapture.recordingOf(capture);
  }

  public Capture capture() {
    return capture;
  }

  /** About how much heap it takes. */
  public long bytes() {
    return recording.bytes();
  }

  /** The resource attributes that tell which process it is of. */
  public Map<String, Object> process() {
    Header header = recording.header();
    return Map.of(
        "host.name", header.host(),
        "process.pid", header.pid(),
        "process.runtime.description", header.vm());
  }

  /** Requests that stand alone, each encoded when it is asked for. */
  public Iterator<byte[]> requests(Map<String, ?> resource, boolean threadAttributes) {
    return OtlpWriter.split(recording, resource, threadAttributes);
  }
}
