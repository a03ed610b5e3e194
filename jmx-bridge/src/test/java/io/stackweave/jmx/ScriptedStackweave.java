package io.stackweave.jmx;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.stackweave.BusyException;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.walker.ThreadContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A profiler with no probe, whose captures finish at once, for tests of what lies above it. */
public final class ScriptedStackweave implements Stackweave, Diagnostics, SymbolCaches {
  final List<CaptureListener> listeners = new CopyOnWriteArrayList<>();
  final List<Capture> taken = new CopyOnWriteArrayList<>();
  final Cache<String, String> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(1000)
          .weigher((String key, String value) -> value.length())
          .recordStats()
          .build();
  volatile boolean busy;
  volatile boolean continuous;
  private final Path directory;

  ScriptedStackweave(Path directory) {
    this.directory = directory;
  }

  public static Capture madeUp(long id, Event event, String reason) {
    Definitions.Builder definitions = new Definitions.Builder();
    int thread = definitions.location(new Location("worker", 7, 1, false, 5, -1, Map.of()));
    Samples samples = new Samples();
    int stack = definitions.stack(List.of(Frame.stub("leaf"), Frame.stub("root")));
    samples.append(1, thread, stack, 3, ThreadState.RUNNABLE);
    InterruptGenerator generator = new InterruptGenerator(event, event == Event.SNAPSHOT ? 0 : 10);
    Header header = new Header(id, generator, 0, 100, 0, -1, reason, List.of(), "host", 1, "vm");
    return new RecordedCapture(new Recording(header, definitions.build(), samples));
  }

  void stall() {
    Capture capture = finish(Event.SNAPSHOT, "stall");
    listeners.forEach(listener -> listener.stallCaptured(capture));
  }

  private synchronized Capture finish(Event event, String reason) {
    Capture capture = madeUp(taken.size() + 1, event, reason);
    taken.add(capture);
    listeners.forEach(listener -> listener.captureFinished(capture));
    return capture;
  }

  @Override
  public boolean available() {
    return true;
  }

  @Override
  public String status() {
    return "Scripted";
  }

  @Override
  public Capture snapshot(String threads) {
    return finish(Event.SNAPSHOT, "");
  }

  @Override
  public long start(CaptureOptions options) {
    if (busy && options.event() != Event.SNAPSHOT) {
      throw new BusyException("busy");
    }
    return finish(options.event(), options.reason()).id();
  }

  @Override
  public Capture await(long id) {
    return capture(id);
  }

  @Override
  public Capture stop(long id) {
    return capture(id);
  }

  @Override
  public Capture capture(long id) {
    return taken.get((int) id - 1);
  }

  @Override
  public List<CaptureSummary> captures() {
    return List.of();
  }

  @Override
  public void startContinuous() {
    continuous = true;
  }

  @Override
  public void stopContinuous() {
    continuous = false;
  }

  @Override
  public boolean continuous() {
    return continuous;
  }

  @Override
  public Capture recent(Event event, Duration window, String reason) {
    if (event == Event.WALL) {
      throw new IllegalStateException("no wall samples");
    }
    return finish(event, reason);
  }

  @Override
  public ThreadContext threadContext(Thread thread) {
    return null;
  }

  @Override
  public ThreadContext threadContext(int tid) {
    return null;
  }

  @Override
  public void addListener(CaptureListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeListener(CaptureListener listener) {
    listeners.remove(listener);
  }

  @Override
  public Path outputDirectory() {
    return directory;
  }

  @Override
  public void close() {}

  @Override
  public Statistics statistics() {
    return new Statistics(
        100, Map.of("ring full", 2L), Map.of("too deep", 3L), 50, 200_000, 1_500_000_000, 4, 8, 16);
  }

  @Override
  public SymbolCaches symbolCaches() {
    return this;
  }

  @Override
  public Map<String, Cache<?, ?>> caches() {
    return Map.of("native", cache);
  }

  @Override
  public List<ModuleSymbols> modules() {
    return List.of(new ModuleSymbols("liba.so", "/lib/liba.so", "ab", ".dynsym", "truncated"));
  }

  @Override
  public void clear() {
    cache.invalidateAll();
  }
}
