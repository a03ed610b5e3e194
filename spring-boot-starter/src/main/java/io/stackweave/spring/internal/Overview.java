package io.stackweave.spring.internal;

import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.ExportStatus;
import io.stackweave.Exporter;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Formats;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.jmx.internal.beans.CaptureRow;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The answer to {@code GET /}: all that the page shows. */
final class Overview {
  private Overview() {}

  static Map<String, Object> of(
      String service, String run, Stackweave stackweave, Exporter exporter, JmxBridge bridge) {
    List<CaptureRow> captures =
        Stream.concat(stackweave.captures().stream(), stackweave.failures().stream())
            .sorted(Comparator.comparingLong(CaptureSummary::id).reversed())
            .map(CaptureRow::of)
            .toList();
    Map<String, Object> exports = new LinkedHashMap<>();
    for (CaptureRow row : captures) {
      exporter
          .statusOf(row.id())
          .ifPresent(status -> exports.put(Long.toString(row.id()), of(status)));
    }
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("available", stackweave.available());
    body.put("status", bridge.status());
    body.put("continuous", stackweave.continuous());
    body.put("captures", captures);
    body.put("service", service);
    body.put("run", run);
    body.put("exports", exports);
    body.put(
        "events",
        names(
            Stream.of(Event.values())
                .filter(event -> event != Event.SNAPSHOT && event != Event.RETAINED)));
    body.put(
        "historyEvents",
        names(Stream.of(Event.values()).filter(Diagnostics.of(stackweave)::continuous)));
    body.put("formats", Formats.extensions());
    return body;
  }

  static Map<String, Object> of(ExportStatus status) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("export", status.message());
    body.put("state", status.state().toString());
    body.put("cause", status.cause().toString());
    return body;
  }

  private static List<String> names(Stream<Event> events) {
    return events.map(Event::toString).toList();
  }
}
