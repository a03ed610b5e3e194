package io.stackweave.internal.store;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A capture that has an id and no result yet. Thread-safe. */
public final class RunningCapture {
  private final long id;
  private final CaptureOptions options;
  private final Instant start = Instant.now();
  private final CompletableFuture<Capture> result = new CompletableFuture<>();
  private volatile @Nullable Collector progress;

  RunningCapture(long id, CaptureOptions options) {
    this.id = id;
    this.options = options;
  }

  public long id() {
    return id;
  }

  public CaptureOptions options() {
    return options;
  }

  public CompletableFuture<Capture> result() {
    return result;
  }

  /** Its summary shows this collector's counts from now on. */
  public void showProgressOf(Collector collector) {
    progress = collector;
  }

  Summary summary() {
    Collector collector = progress;
    boolean timed = options.event() != Event.SNAPSHOT;
    return new Summary(
        id,
        options.event(),
        false,
        start,
        timed ? options.duration() : Duration.ZERO,
        timed ? options.interval() : Duration.ZERO,
        collector == null ? 0 : collector.count(),
        collector == null ? 0 : collector.lost(),
        options.reason(),
        "");
  }
}
