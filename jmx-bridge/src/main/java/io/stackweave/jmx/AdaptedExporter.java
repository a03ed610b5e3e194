package io.stackweave.jmx;

import io.stackweave.Capture;
import io.stackweave.ExportStatus;
import io.stackweave.Exporter;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

record AdaptedExporter(Exporter exporter, Supplier<List<String>> moreLines)
    implements CaptureExporter {
  @Override
  public ExportStatus submit(Capture capture) {
    return exporter.submit(capture);
  }

  @Override
  public Optional<ExportStatus> statusOf(long captureId) {
    return exporter.statusOf(captureId);
  }

  @Override
  public String export(Capture capture) {
    return exporter.export(capture);
  }

  @Override
  public boolean configured() {
    return exporter.configured();
  }

  @Override
  public String status() {
    return exporter.status();
  }

  @Override
  public long sent() {
    return exporter.sent();
  }

  @Override
  public long queued() {
    return exporter.queued();
  }

  @Override
  public long dropped() {
    return exporter.dropped();
  }

  @Override
  public String lastError() {
    return exporter.lastError();
  }

  @Override
  public List<String> statusLines() {
    return Stream.concat(exporter.statusLines().stream(), moreLines.get().stream()).toList();
  }
}
