package io.stackweave.internal.capture;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.Ring;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stackweave itself. It answers even when the probe could not be loaded, to say why. */
public final class Engine implements Stackweave, Diagnostics {
  private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(5);
  private static final int PROBLEMS_KEPT = 8;

  private final Config config;
  private final Counters counters = new Counters();
  private final OutputDirectory output;
  private final Deque<String> problems = new ArrayDeque<>();
  private final @Nullable Machinery machinery;
  private final String failure;
  private volatile boolean closed;

  private Engine(Settings settings) {
    config = Config.read(settings);
    output = new OutputDirectory(settings);
    Machinery loaded = null;
    String cause = "";
    try {
      loaded = new Machinery(settings, config, counters, this::report);
    } catch (RuntimeException | LinkageError e) {
      cause =
          e instanceof IllegalStateException
              ? String.valueOf(e.getMessage())
              : "It failed to load: " + e;
    }
    machinery = loaded;
    failure = cause;
  }

  public static Stackweave open(Settings settings) {
    Engine engine = new Engine(settings);
    if (engine.available() && engine.config.continuous()) {
      engine.attempt("Continuous mode", engine::startContinuous);
    }
    if (engine.available() && !engine.config.stallThreshold().isZero()) {
      engine.attempt("Stall capture", engine::watchForStalls);
    }
    return engine;
  }

  private void watchForStalls() {
    // With nowhere to write, only the file for a JVM that never resumes is missing.
    Path folder = Path.of("/dev/null");
    try {
      folder = output.get();
    } catch (IOException e) {
      report("A stall that never ends will leave no file. " + e.getMessage());
    }
    machinery().watchForStalls(folder.resolve("stall-" + Host.PID + ".txt"));
  }

  private void attempt(String feature, Runnable start) {
    try {
      start.run();
    } catch (IllegalStateException e) {
      report(feature + " did not start: " + e.getMessage());
    }
  }

  private void report(String problem) {
    synchronized (problems) {
      boolean drops = problem.startsWith(Results.DROPPED);
      problems.removeIf(old -> old.equals(problem) || (drops && old.startsWith(Results.DROPPED)));
      problems.addLast(problem);
      if (problems.size() > PROBLEMS_KEPT) {
        problems.removeFirst();
      }
    }
  }

  Machinery machinery() {
    if (machinery == null || closed) {
      throw new IllegalStateException(
          closed ? "Stackweave is closed" : "Stackweave is off. " + failure);
    }
    return machinery;
  }

  @Override
  public boolean available() {
    return machinery != null && !closed;
  }

  @Override
  public String status() {
    List<String> lines = new ArrayList<>();
    if (machinery == null || closed) {
      lines.add(closed ? "Closed." : "Off. " + failure);
    } else {
      lines.add(
          machinery.vmProblem().isEmpty()
              ? "Ready: Java and native frames, on " + Host.VM + "."
              : "Ready: native frames only. " + machinery.vmProblem());
      if (machinery.continuous()) {
        lines.add("Continuous mode is on.");
      }
    }
    lines.addAll(config.problems());
    synchronized (problems) {
      lines.addAll(problems);
    }
    return String.join("\n", lines);
  }

  @Override
  public Capture snapshot(String threads) {
    return await(machinery().start(CaptureOptions.of(Event.SNAPSHOT).withThreads(threads)));
  }

  @Override
  public long start(CaptureOptions options) {
    return machinery().start(options).id;
  }

  @Override
  public Capture await(long id) {
    CaptureStore.Running running = store().running(id);
    return running == null ? capture(id) : await(running);
  }

  private static Capture await(CaptureStore.Running running) {
    Duration sampling =
        running.options.event() == Event.SNAPSHOT ? Duration.ZERO : running.options.duration();
    return Daemons.await(
        running.result, sampling.plus(Machinery.DEADLINE), "Capture " + running.id);
  }

  @Override
  public Capture stop(long id) {
    CaptureStore.Running running = store().running(id);
    if (running == null) {
      return capture(id);
    }
    machinery().stop(id);
    return Daemons.await(running.result, Machinery.DEADLINE, "Capture " + id);
  }

  @Override
  public Capture capture(long id) {
    return store().get(id);
  }

  /** Kept captures stay readable after closing. */
  private CaptureStore store() {
    return (machinery != null ? machinery : machinery()).results.store;
  }

  @Override
  public List<CaptureSummary> captures() {
    return machinery == null ? List.of() : store().list();
  }

  @Override
  public void startContinuous() {
    machinery().startContinuous();
  }

  @Override
  public void stopContinuous() {
    if (available()) {
      machinery().stopContinuous();
    }
  }

  @Override
  public boolean continuous() {
    return machinery != null && machinery.continuous();
  }

  @Override
  public Capture recent(Event event, Duration window, String reason) {
    return Daemons.await(
        machinery().recent(event, window, reason).result, Machinery.DEADLINE, "The recent samples");
  }

  @Override
  public @Nullable ThreadContext threadContext(Thread thread) {
    return context(known -> known.javaId == thread.getId());
  }

  @Override
  public @Nullable ThreadContext threadContext(int tid) {
    return context(known -> known.tid == tid);
  }

  private @Nullable ThreadContext context(Predicate<KnownThread> wanted) {
    byte[] record = machinery().takeContext(wanted);
    return record == null ? null : new TakenContext(Probe.VERSION, record);
  }

  @Override
  public void addListener(CaptureListener listener) {
    if (machinery != null) {
      machinery.results.listeners.add(listener);
    }
  }

  @Override
  public void removeListener(CaptureListener listener) {
    if (machinery != null) {
      machinery.results.listeners.remove(listener);
    }
  }

  @Override
  public Path outputDirectory() throws IOException {
    return output.get();
  }

  @Override
  public Statistics statistics() {
    if (machinery == null) {
      return new Statistics(
          0, counters.lostByReason(), counters.incompleteByReason(), 0, 0, 0, 0, 0, 0);
    }
    Ring ring = machinery.ring();
    return new Statistics(
        counters.taken(),
        counters.lostByReason(),
        counters.incompleteByReason(),
        ProbeCalls.handlerCalls(),
        ProbeCalls.handlerTime(),
        machinery.walkerCpuNanos(),
        ring == null ? 0 : ring.used(),
        ring == null ? 0 : ring.capacity(),
        store().bytes() + machinery.results.history.bytes());
  }

  @Override
  public SymbolCaches symbolCaches() {
    return machinery != null ? machinery : SymbolCaches.none();
  }

  @Override
  public void close() {
    closed = true;
    if (machinery != null) {
      machinery.close(CLOSE_DEADLINE);
    }
  }
}
