package io.stackweave.jmx;

import io.stackweave.Capture;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

final class CountingExporter implements CaptureExporter {
  final List<Capture> exported = new CopyOnWriteArrayList<>();

  @Override
  public String export(Capture capture) {
    exported.add(capture);
    return "queued";
  }

  @Override
  public boolean configured() {
    return true;
  }

  @Override
  public String status() {
    return "to a list";
  }

  @Override
  public long sent() {
    return exported.size();
  }

  @Override
  public long queued() {
    return 5;
  }

  @Override
  public long dropped() {
    return 6;
  }

  @Override
  public String lastError() {
    return "404";
  }
}
