package io.stackweave.jmx.internal.beans;

import io.stackweave.Exporter;

record ExporterBean(Exporter exporter) implements ExporterMXBean {
  @Override
  public boolean isConfigured() {
    return exporter.configured();
  }

  @Override
  public String getStatus() {
    return exporter.status();
  }

  @Override
  public long getSent() {
    return exporter.sent();
  }

  @Override
  public long getQueued() {
    return exporter.queued();
  }

  @Override
  public long getDropped() {
    return exporter.dropped();
  }

  @Override
  public String getLastError() {
    return exporter.lastError();
  }
}
