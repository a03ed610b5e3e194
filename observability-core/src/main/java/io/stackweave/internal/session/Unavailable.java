package io.stackweave.internal.session;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.host.OutputDirectory;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stackweave where the probe could not be loaded. It answers only to say why. */
final class Unavailable implements Stackweave, Diagnostics {
  private final String cause;
  private final List<String> refusedSettings;
  private final OutputDirectory output;
  private volatile boolean closed;

  Unavailable(String cause, List<String> refusedSettings, OutputDirectory output) {
    this.cause = cause;
    this.refusedSettings = refusedSettings;
    this.output = output;
  }

  private IllegalStateException off() {
    return new IllegalStateException(
        closed ? "Stackweave is closed" : "Stackweave is off. " + cause);
  }

  @Override
  public boolean available() {
    return false;
  }

  @Override
  public String status() {
    List<String> lines = new ArrayList<>(refusedSettings);
    lines.add(0, closed ? "Closed." : "Off. " + cause);
    return String.join("\n", lines);
  }

  @Override
  public Capture snapshot(String threads) {
    throw off();
  }

  @Override
  public long start(CaptureOptions options) {
    throw off();
  }

  @Override
  public Capture await(long id) {
    throw off();
  }

  @Override
  public Capture stop(long id) {
    throw off();
  }

  @Override
  public Capture capture(long id) {
    throw off();
  }

  @Override
  public void startContinuous() {
    throw off();
  }

  @Override
  public Capture recent(Event event, Duration window, String reason) {
    throw off();
  }

  @Override
  public @Nullable ThreadContext threadContext(Thread thread) {
    throw off();
  }

  @Override
  public @Nullable ThreadContext threadContext(int tid) {
    throw off();
  }

  @Override
  public List<CaptureSummary> captures() {
    return List.of();
  }

  @Override
  public void stopContinuous() {}

  @Override
  public boolean continuous() {
    return false;
  }

  @Override
  public void addListener(CaptureListener listener) {}

  @Override
  public void removeListener(CaptureListener listener) {}

  @Override
  public Path outputDirectory() throws IOException {
    return output.get();
  }

  @Override
  public Statistics statistics() {
    Counters none = new Counters();
    return new Statistics(0, none.lostByReason(), none.incompleteByReason(), 0, 0, 0, 0, 0, 0);
  }

  @Override
  public SymbolCaches symbolCaches() {
    return SymbolCaches.none();
  }

  @Override
  public void close() {
    closed = true;
  }
}
