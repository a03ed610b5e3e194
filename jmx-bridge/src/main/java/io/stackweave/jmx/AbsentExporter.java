package io.stackweave.jmx;

import io.stackweave.Capture;

record AbsentExporter(String status) implements CaptureExporter {
  @Override
  public String export(Capture capture) {
    return "Not exported: " + status;
  }

  @Override
  public boolean configured() {
    return false;
  }

  @Override
  public long sent() {
    return 0;
  }

  @Override
  public long queued() {
    return 0;
  }

  @Override
  public long dropped() {
    return 0;
  }

  @Override
  public String lastError() {
    return "";
  }
}
