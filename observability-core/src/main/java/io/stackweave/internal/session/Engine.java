package io.stackweave.internal.session;

import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Stackweave;
import io.stackweave.internal.aggregate.Counters;
import io.stackweave.internal.aggregate.Origin;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.background.Problems;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Diagnostics.Statistics;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.host.Host;
import io.stackweave.internal.host.JdkNatives;
import io.stackweave.internal.host.OutputDirectory;
import io.stackweave.internal.probe.Ring;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.process.TakenContext;
import io.stackweave.internal.sampling.ContextTaker;
import io.stackweave.internal.sampling.DrainPace;
import io.stackweave.internal.sampling.Sampler;
import io.stackweave.internal.sampling.Unwinder;
import io.stackweave.internal.sampling.events.EventSources;
import io.stackweave.internal.store.CaptureStore;
import io.stackweave.internal.store.Finisher;
import io.stackweave.internal.store.History;
import io.stackweave.internal.store.Naming;
import io.stackweave.internal.store.RunningCapture;
import io.stackweave.internal.store.history.HistorySettings;
import io.stackweave.internal.store.history.HistoryWriter;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.vitals.VitalSigns;
import io.stackweave.walker.ThreadContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stackweave at work on a JVM, this one or another: it joins the stages, and passes each request to
 * its own.
 */
final class Engine implements Stackweave, Diagnostics {
  private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(5);

  private final Config config;
  private final OutputDirectory output;
  private final Problems problems = new Problems();
  private final Counters counters = new Counters();
  private final Supervisor supervisor;
  private final Clock clock;
  private final Naming naming;
  private final Sampler sampler;
  private final Unwinder unwinder;
  private final CollectorFactory collectors;
  private final CaptureStore store;
  private final History history;
  private final @Nullable HistoryWriter disk;
  private final Finisher finisher;
  private final Sessions sessions;
  private final WalkerThread walker;
  private final OnDemand onDemand;
  private final HeapCaptures heaps;
  private final ContinuousMode continuous;
  private final SymbolCaches caches;
  private volatile boolean closed;

  /** Starts nothing. */
  Engine(
      LiveProcess process,
      Origin origin,
      Naming naming,
      Config config,
      OutputDirectory output,
      Clock clock) {
    this.config = config;
    this.output = output;
    this.clock = clock;
    supervisor = new Supervisor(clock);
    this.naming = naming;
    naming.symbols().supervisedBy(supervisor.job("stackweave-lines"));
    sampler = new Sampler(process, config.ringBytes(), config.stackBytes(), problems);
    unwinder = new Unwinder(process, config.cacheBytes() / 4, naming::expect);
    caches = new EngineCaches(naming.symbols(), process.vm(), unwinder);

    VitalSigns vitals = VitalSigns.ofProcess(process.tables(), process.limits());
    collectors = new CollectorFactory(config.memoryBytes() / 2, counters, origin, vitals);
    store = new CaptureStore(config.memoryBytes());
    history = new History(config.retention(), config.memoryBytes() / 2);
    HistorySettings onDisk = config.historyOnDisk();
    disk = onDisk == null ? null : new HistoryWriter(onDisk, supervisor.job("stackweave-history"));
    finisher =
        new Finisher(store, history, disk, naming, config.memoryBytes(), problems, supervisor);

    EventSources sources = new EventSources(sampler, unwinder, clock);
    SessionFactory factory = new SessionFactory(sampler, sources, collectors, finisher, clock);
    sessions = new Sessions(sampler, unwinder, new DrainPace(unwinder, config.ringBytes()));
    Job walking = supervisor.job(WalkerThread.NAME);
    walker = new WalkerThread(sessions, vitals, walking);
    onDemand = new OnDemand(walker, sessions, factory, store);
    heaps = new HeapCaptures(process, origin, store, finisher);
    continuous =
        new ContinuousMode(config.continuousEvents(), walker, sessions, factory, store, walking);
    JdkNatives.link();
  }

  /** Starts what the settings ask for. */
  void startBackgroundWork() {
    if (disk != null) {
      disk.start();
    }
    if (config.continuous()) {
      attempt("Continuous mode", continuous::startUnattended);
    }
    if (!config.stallThreshold().isZero()) {
      attempt("Stall capture", this::watchForStalls);
    }
  }

  private void attempt(String feature, Runnable start) {
    try {
      start.run();
    } catch (IllegalStateException e) {
      problems.report(feature + " did not start: " + e.getMessage());
    }
  }

  private void watchForStalls() {
    // With nowhere to write, only the file for a JVM that never resumes is missing.
    Path folder = Path.of("/dev/null");
    try {
      folder = output.get();
    } catch (IOException e) {
      problems.report("A stall that never ends will leave no file. " + e.getMessage());
    }
    Path report = folder.resolve("stall-" + Host.PID + ".txt");
    Supplier<Session> stalls =
        () ->
            new StallSession(
                sampler, unwinder, config.stallThreshold(), report, collectors, store, finisher);
    Job job = supervisor.job(WalkerThread.NAME);
    walker.run(
        () -> sessions.keepRunning(new StandingSession<>("Stall capture", stalls, job, clock)));
  }

  /** For tests, which break it. */
  Finisher finisher() {
    return finisher;
  }

  /** For tests, which hold the walker's thread or break a session. */
  void onWalker(Consumer<Sessions> task) {
    walker.run(() -> task.accept(sessions));
  }

  @Override
  public boolean available() {
    return !closed;
  }

  @Override
  public String status() {
    List<String> lines = new ArrayList<>();
    if (closed) {
      lines.add("Closed.");
    } else {
      lines.add(
          unwinder.vmProblem().isEmpty()
              ? "Ready: Java and native frames, on " + Host.VM + "."
              : "Ready: native frames only. " + unwinder.vmProblem());
      if (continuous.on()) {
        lines.add("Continuous mode is on.");
      }
    }
    if (disk != null) {
      lines.add(disk.statusLine());
    }
    lines.addAll(config.problems());
    lines.addAll(problems.lines());
    lines.addAll(supervisor.statusLines());
    return String.join("\n", lines);
  }

  @Override
  public Capture snapshot(String threads) {
    requireOpen();
    return await(onDemand.start(CaptureOptions.of(Event.SNAPSHOT).withThreads(threads)));
  }

  @Override
  public long start(CaptureOptions options) {
    requireOpen();
    if (options.values() && !config.allowsValues()) {
      throw new IllegalStateException(
          "Values are not given out, since they may be confidential. To allow them, start the JVM"
              + " with the setting "
              + Config.ALLOW_VALUES
              + "=true; or use the command: dump --values");
    }
    return (options.event() == Event.RETAINED ? heaps.start(options) : onDemand.start(options))
        .id();
  }

  @Override
  public Capture await(long id) {
    RunningCapture running = store.running(id);
    return running == null ? capture(id) : await(running);
  }

  private static Capture await(RunningCapture running) {
    CaptureOptions options = running.options();
    Duration sampling =
        switch (options.event()) {
          case SNAPSHOT -> Duration.ZERO;
          case RETAINED -> HeapCaptures.DEADLINE;
          default -> options.duration();
        };
    return Daemons.await(
        running.result(), sampling.plus(WalkerThread.DEADLINE), "Capture " + running.id());
  }

  @Override
  public Capture stop(long id) {
    RunningCapture running = store.running(id);
    if (running == null) {
      return capture(id);
    }
    if (running.options().event() == Event.RETAINED) {
      heaps.stop();
    } else {
      onDemand.stop(id);
    }
    return Daemons.await(running.result(), WalkerThread.DEADLINE, "Capture " + id);
  }

  /** Kept captures stay readable after closing. */
  @Override
  public Capture capture(long id) {
    return store.get(id);
  }

  @Override
  public List<CaptureSummary> captures() {
    return store.list();
  }

  @Override
  public List<CaptureSummary> failures() {
    return store.failures();
  }

  @Override
  public void startContinuous() {
    requireOpen();
    continuous.start();
  }

  @Override
  public void stopContinuous() {
    if (!closed) {
      continuous.stop();
    }
  }

  @Override
  public boolean continuous() {
    return !closed && continuous.on();
  }

  @Override
  public boolean continuous(Event event) {
    return continuous.takes(event);
  }

  @Override
  public Capture recent(Event event, Duration window, String reason) {
    return recent(event, window, Duration.ZERO, reason);
  }

  @Override
  public Capture recent(Event event, Duration window, Duration leftOut, String reason) {
    requireOpen();
    return Daemons.await(
        continuous.recent(event, window, leftOut, reason).result(),
        WalkerThread.DEADLINE,
        "The recent samples");
  }

  @Override
  public @Nullable ThreadContext threadContext(Thread thread) {
    return context(() -> ContextTaker.byJavaId(sampler, thread.getId()));
  }

  @Override
  public @Nullable ThreadContext threadContext(int tid) {
    return context(() -> ContextTaker.byTid(sampler, tid));
  }

  private @Nullable ThreadContext context(Supplier<byte @Nullable []> take) {
    return walker
        .call(
            () -> {
              sessions.activate();
              return Optional.ofNullable(take.get());
            })
        .map(record -> new TakenContext(SampleRecord.VERSION, record))
        .orElse(null);
  }

  @Override
  public void addListener(CaptureListener listener) {
    finisher.announcer().add(listener);
  }

  @Override
  public void removeListener(CaptureListener listener) {
    finisher.announcer().remove(listener);
  }

  @Override
  public Path outputDirectory() throws IOException {
    return output.get();
  }

  @Override
  public Statistics statistics() {
    Ring ring = sampler.ring();
    return new Statistics(
        counters.taken(),
        counters.lostByReason(),
        counters.incompleteByReason(),
        sampler.probe().handlerCalls(),
        sampler.probe().handlerTime(),
        walker.cpuNanos(),
        ring == null ? 0 : ring.used(),
        ring == null ? 0 : ring.capacity(),
        store.bytes() + history.bytes());
  }

  @Override
  public SymbolCaches symbolCaches() {
    return caches;
  }

  @Override
  public Supervised supervise(String thread) {
    return new Supervised(supervisor.job(thread));
  }

  @Override
  public List<Supervised> supervised() {
    return supervisor.all().stream().map(Supervised::new).toList();
  }

  @Override
  public void close() {
    closed = true;
    heaps.stop();
    try {
      walker.close(CLOSE_DEADLINE);
      finisher.close(CLOSE_DEADLINE);
      naming.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("Stackweave is closed");
    }
  }
}
