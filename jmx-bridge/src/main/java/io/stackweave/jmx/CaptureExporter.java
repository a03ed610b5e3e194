package io.stackweave.jmx;

import io.stackweave.Capture;
import java.util.List;

/** What the MBeans, the meters and the triggers need of an exporter. No method may block. */
public interface CaptureExporter {
  /** An exporter that sends nothing, and gives the reason as its status. */
  static CaptureExporter none(String reason) {
    return new AbsentExporter(reason);
  }

  /** Queues a capture for the collector, and says how it stands. */
  String export(Capture capture);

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
