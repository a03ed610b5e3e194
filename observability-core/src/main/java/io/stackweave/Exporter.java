package io.stackweave;

import io.stackweave.ExportStatus.Cause;
import io.stackweave.ExportStatus.State;
import java.util.List;
import java.util.Optional;

/** Sends captures to a collector. No method may block. */
public interface Exporter {
  /** Queues a capture for the collector, and says for people how it stands. */
  String export(Capture capture);

  /** Queues a capture for the collector, and says for programs too how it stands. */
  default ExportStatus submit(Capture capture) {
    String message = export(capture);
    return configured()
        ? new ExportStatus(capture.id(), State.QUEUED, Cause.NONE, message)
        : new ExportStatus(capture.id(), State.REFUSED, Cause.NO_ENDPOINT, message);
  }

  /**
   * How a capture stands now. Empty if it was never queued, or so long ago that it is forgotten.
   */
  default Optional<ExportStatus> statusOf(long captureId) {
    return Optional.empty();
  }

  /** Whether there is a collector to send to. */
  boolean configured();

  /** For people: where profiles go, or why they go nowhere. */
  String status();

  /** The profiles that the collector has accepted. */
  long sent();

  /** The profiles that are waiting now. */
  long queued();

  /** The profiles that were given up. */
  long dropped();

  /** The latest failure with its likely cure, or empty. */
  String lastError();

  /** Further lines for the profiler's status, such as whether span links are on. */
  default List<String> statusLines() {
    return List.of();
  }
}
