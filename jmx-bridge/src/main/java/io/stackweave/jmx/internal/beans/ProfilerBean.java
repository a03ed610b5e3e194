package io.stackweave.jmx.internal.beans;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Diagnosis;
import io.stackweave.Event;
import io.stackweave.Exporter;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.ResidentMemory;
import io.stackweave.jmx.internal.triggers.Diagnoser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

final class ProfilerBean implements ProfilerMXBean {
  private static final long LATEST = 0;
  private static final Duration ONE_CLICK = Duration.ofSeconds(10);

  private final Stackweave stackweave;
  private final Diagnoser diagnoser;
  private final Exporter exporter;
  private final Supplier<String> status;

  ProfilerBean(
      Stackweave stackweave, Diagnoser diagnoser, Exporter exporter, Supplier<String> status) {
    this.diagnoser = diagnoser;
    this.stackweave = stackweave;
    this.exporter = exporter;
    this.status = status;
  }

  @Override
  public boolean isAvailable() {
    return stackweave.available();
  }

  @Override
  public String getStatus() {
    // Consoles show a value on one line, and drop its line ends.
    return status.get().replace("\n", " \n");
  }

  @Override
  public List<String> getStatusLines() {
    return status.get().lines().toList();
  }

  @Override
  public String getProgress() {
    List<String> running =
        stackweave.captures().stream()
            .filter(capture -> !capture.finished())
            .map(capture -> CaptureRow.of(capture).line())
            .toList();
    return running.isEmpty() ? "No capture is running" : String.join("; ", running);
  }

  @Override
  public String getLatest() {
    try {
      return CaptureRow.of(stackweave.capture(LATEST)).line();
    } catch (IllegalArgumentException | IllegalStateException none) {
      return "No capture has finished";
    }
  }

  @Override
  public List<CaptureRow> getCaptures() {
    return stackweave.captures().stream()
        .sorted(Comparator.comparingLong(CaptureSummary::id).reversed())
        .map(CaptureRow::of)
        .toList();
  }

  @Override
  public List<String> getCaptureLines() {
    return getCaptures().stream().map(row -> row.line() + ", began " + row.start()).toList();
  }

  @Override
  public boolean isContinuous() {
    return stackweave.continuous();
  }

  @Override
  public String diagnose() {
    return diagnoser.take(Diagnosis.DURATION).render("text");
  }

  @Override
  public String diagnoseFor(int seconds) {
    return diagnoser.take(Duration.ofSeconds(seconds)).render("text");
  }

  @Override
  public String renderDiagnosis(String format) {
    return diagnoser.latest().render(format);
  }

  @Override
  public String saveDiagnosis() {
    try {
      return diagnoser.latest().save("html", stackweave.outputDirectory()).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "The diagnosis is not saved, but renderDiagnosis needs no file. " + e.getMessage(), e);
    }
  }

  @Override
  public String threadDump() {
    return stackweave.snapshot("").render("text");
  }

  @Override
  public String threadDumpGrouped() {
    return stackweave.snapshot("").render("text grouped");
  }

  @Override
  public String threadDumpWithValues(String threads) {
    return take(CaptureOptions.of(Event.SNAPSHOT).withThreads(threads).withValues(true))
        .render("text");
  }

  @Override
  public String flameGraphCpu() {
    return write(take(CaptureOptions.of(Event.CPU).withDuration(ONE_CLICK)), "html");
  }

  @Override
  public String flameGraphWall() {
    return write(take(CaptureOptions.of(Event.WALL).withDuration(ONE_CLICK)), "html");
  }

  @Override
  public String heap() {
    return take(CaptureOptions.of(Event.RETAINED)).render("text");
  }

  @Override
  public String memory() {
    return memoryGrowth(0, "text");
  }

  @Override
  public String memoryGrowth(int seconds, String format) {
    return ResidentMemory.report(stackweave, Duration.ofSeconds(seconds), format);
  }

  @Override
  public String renderLatest() {
    return render(LATEST, "text");
  }

  @Override
  public String saveLatest() {
    return save(LATEST, "html");
  }

  @Override
  public String exportLatest() {
    return export(LATEST);
  }

  @Override
  public long snapshot(String threads) {
    return stackweave.snapshot(threads).id();
  }

  @Override
  public long profile(String event, int seconds, int intervalMillis) {
    CaptureOptions options =
        CaptureOptions.of(sampled(event)).withDuration(Duration.ofSeconds(seconds));
    if (options.intervalEvents() > 0 && intervalMillis != 0) {
      throw new IllegalArgumentException(
          options.event()
              + " samples by events; give intervalMillis 0, or use start with a number, as in"
              + " event="
              + options.event()
              + " interval="
              + options.intervalEvents());
    }
    if (options.intervalBytes() == 0 && options.intervalEvents() == 0) {
      return take(options.withInterval(Duration.ofMillis(intervalMillis))).id();
    }
    if (intervalMillis != 0) {
      throw new IllegalArgumentException(
          options.event()
              + " samples by bytes; give intervalMillis 0 for 512KB, or use start with a size, as"
              + " in event="
              + options.event()
              + " interval=64KB");
    }
    return take(options).id();
  }

  @Override
  public long start(String options) {
    return stackweave.start(CaptureOptions.parse(options));
  }

  @Override
  public void stop(long id) {
    stackweave.stop(id);
  }

  @Override
  public String render(long id, String format) {
    return stackweave.capture(id).render(format);
  }

  @Override
  public String save(long id, String format) {
    return write(stackweave.capture(id), format);
  }

  @Override
  public byte[] download(long id, String format) {
    return stackweave.capture(id).toBytes(format);
  }

  @Override
  public String export(long id) {
    return exporter.export(stackweave.capture(id));
  }

  @Override
  public String renderTrace(long id, String traceId, String format) {
    return stackweave.capture(id).forTrace(traceId).render(format);
  }

  @Override
  public void startContinuous() {
    stackweave.startContinuous();
  }

  @Override
  public void stopContinuous() {
    stackweave.stopContinuous();
  }

  @Override
  public long recent(String event, int seconds) {
    if (seconds < 1) {
      throw new IllegalArgumentException("seconds is " + seconds + "; allowed: 1 or more");
    }
    return stackweave
        .recent(sampled(event), Duration.ofSeconds(seconds), CaptureRow.FROM_HISTORY)
        .id();
  }

  private Capture take(CaptureOptions options) {
    return stackweave.await(stackweave.start(options));
  }

  private String write(Capture capture, String format) {
    try {
      return capture.save(format, stackweave.outputDirectory()).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Capture "
              + capture.id()
              + " is not saved, but download needs no file. "
              + e.getMessage(),
          e);
    }
  }

  private static Event sampled(String name) {
    Event event = CaptureOptions.event(name);
    if (event == Event.SNAPSHOT) {
      throw new IllegalArgumentException(
          "A snapshot is not a profile; allowed: cpu, wall, alloc, live, lock, native-alloc,"
              + " native-live, thread-live, fd-live, page-faults, context-switches, cycles,"
              + " instructions, cache-misses, branch-misses");
    }
    return event;
  }
}
