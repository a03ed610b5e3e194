package io.stackweave.jmx;

import io.stackweave.Exporter;
import java.util.List;
import java.util.function.Supplier;

/** The exporter of the MBeans, the meters and the triggers. No method may block. */
public interface CaptureExporter extends Exporter {
  /** An exporter that sends nothing, and gives the reason as its status. */
  static CaptureExporter none(String reason) {
    return new AbsentExporter(reason);
  }

  /** Any exporter, such as the OpenTelemetry one. */
  static CaptureExporter of(Exporter exporter) {
    return of(exporter, List::of);
  }

  /** The same, with lines of the caller's own for the profiler's status. */
  static CaptureExporter of(Exporter exporter, Supplier<List<String>> moreStatusLines) {
    return new AdaptedExporter(exporter, moreStatusLines);
  }
}
