package io.stackweave.agent.internal.runtime;

import io.stackweave.Capture;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The OTLP exporter as the MBeans see it. It also brings the agent's own lines into Status. */
record BridgedExporter(ProfileExporter exporter, Supplier<List<String>> agentLines)
    implements CaptureExporter {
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
    return Stream.concat(Stream.of("Span links: " + SpanLinks.status()), agentLines.get().stream())
        .toList();
  }
}
