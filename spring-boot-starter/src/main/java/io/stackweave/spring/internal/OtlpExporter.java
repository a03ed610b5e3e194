package io.stackweave.spring.internal;

import io.stackweave.Capture;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.util.List;

record OtlpExporter(ProfileExporter exporter) implements CaptureExporter {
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
    return List.of("Span links: " + SpanLinks.status());
  }
}
