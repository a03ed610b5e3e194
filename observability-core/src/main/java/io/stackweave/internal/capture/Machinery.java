package io.stackweave.internal.capture;

import com.github.benmanes.caffeine.cache.Cache;
import io.stackweave.BusyException;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.internal.bridge.SymbolCaches;
import io.stackweave.internal.probe.Ring;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.threads.WaitInspector;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that exists only if the probe has loaded. Thread-safe. */
final class Machinery implements SymbolCaches {
  static final Duration DEADLINE = Duration.ofSeconds(60);

  final LiveProcess process;
  final NativeSymbols symbols;
  final Results results;
  final Sampler sampler;

  private final Config config;
  private final Walkers walkers;

  private final WalkerThread walker;
  private final WaitInspector inspector;

  Machinery(Settings settings, Config config, Counters counters, Consumer<String> problems) {
    this.config = config;
    process = LiveProcess.open(settings, config.cacheBytes() / 4);
    symbols = new NativeSymbols(settings, config.cacheBytes() / 2, process.probe()::demangle);
    results = new Results(config, symbols, problems);
    walkers = new Walkers(process, config.cacheBytes() / 4);
    sampler = new Sampler(config, counters, walkers, problems);
    walker = new WalkerThread(sampler, problems);
    inspector = new WaitInspector(process.probe().memory());
    JdkNatives.link();
  }

  String vmProblem() {
    return walkers.vmProblem();
  }

  @Nullable Ring ring() {
    return sampler.ring();
  }

  long walkerCpuNanos() {
    return walker.cpuNanos();
  }

  /** Returns once sampling has begun. */
  CaptureStore.Running start(CaptureOptions options) {
    if (options.event() != Event.SNAPSHOT) {
      return call(() -> startProfile(options));
    }
    CaptureStore.Running capture = results.store.begin(options);
    try {
      walker
          .submit(() -> SnapshotSession.take(sampler, inspector, capture.id, options))
          .thenAccept(unnamed -> results.finish(capture, unnamed))
          .exceptionally(
              failure -> fail(capture, Objects.requireNonNullElse(failure.getCause(), failure)))
          .isDone();
    } catch (IllegalStateException closed) {
      fail(capture, closed);
    }
    return capture;
  }

  private @Nullable Void fail(CaptureStore.Running capture, Throwable cause) {
    results.store.fail(capture, cause);
    return null;
  }

  private CaptureStore.Running startProfile(CaptureOptions options) {
    Channel channel = options.event() == Event.CPU ? Channel.CPU : Channel.WALL;
    if (sampler.session(channel) instanceof ProfileSession busy) {
      throw new BusyException(
          "Capture " + busy.id() + " (" + busy.options() + ") is running; wait for it, or stop it");
    }
    sampler.activate();
    CaptureStore.Running capture = results.store.begin(options);
    try {
      capture.progress =
          new ProfileSession(sampler, channel, capture.id, options, results.outletFor(capture))
              .collector();
    } catch (RuntimeException | Error e) {
      fail(capture, e);
      throw e;
    }
    return capture;
  }

  void stop(long id) {
    run(
        () ->
            profiles(Channel.CPU, Channel.WALL)
                .filter(session -> session.id() == id)
                .forEach(Session::end));
  }

  void startContinuous() {
    if (config.cpuInterval().isZero() && config.wallInterval().isZero()) {
      throw new IllegalStateException(
          "Both continuous.cpu-interval and continuous.wall-interval are off; set one");
    }
    run(
        () -> {
          startPeriods(Channel.CONTINUOUS_CPU, Event.CPU, config.cpuInterval());
          startPeriods(Channel.CONTINUOUS_WALL, Event.WALL, config.wallInterval());
        });
  }

  private void startPeriods(Channel channel, Event event, Duration interval) {
    if (!interval.isZero() && sampler.session(channel) == null) {
      CaptureOptions options =
          CaptureOptions.of(event)
              .withDuration(config.period())
              .withInterval(interval)
              .withReason("continuous");
      new ProfileSession(sampler, channel, 0, options, results::finishPeriod);
    }
  }

  void stopContinuous() {
    run(
        () -> {
          profiles(Channel.CONTINUOUS_CPU, Channel.CONTINUOUS_WALL).forEach(Session::end);
          results.forgetHistory();
        });
  }

  boolean continuous() {
    return sampler.session(Channel.CONTINUOUS_CPU) != null
        || sampler.session(Channel.CONTINUOUS_WALL) != null;
  }

  CaptureStore.Running recent(Event event, Duration window, String reason) {
    if (event == Event.SNAPSHOT) {
      throw new IllegalArgumentException("Continuous mode takes no snapshots; allowed: cpu, wall");
    }
    CaptureOptions options = CaptureOptions.of(event).withDuration(window).withReason(reason);
    return call(
        () -> {
          profiles(event == Event.CPU ? Channel.CONTINUOUS_CPU : Channel.CONTINUOUS_WALL)
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          continuous()
                              ? "Continuous mode takes no "
                                  + event
                                  + " samples; set continuous."
                                  + event
                                  + "-interval"
                              : "Continuous mode is off; start it, or set continuous.enabled=true"))
              .endPeriod();
          CaptureStore.Running capture = results.store.begin(options);
          results.finish(
              capture, unused -> results.history.join(capture.id, event, window, options.reason()));
          return capture;
        });
  }

  void watchForStalls(Path report) {
    run(() -> new StallSession(sampler, report, results));
  }

  byte @Nullable [] takeContext(Predicate<KnownThread> wanted) {
    return call(() -> {
          sampler.activate();
          return Optional.ofNullable(ContextTaker.take(sampler, wanted));
        })
        .orElse(null);
  }

  /** Holds the walker's thread for a task. Tests use it to make samples wait. */
  void run(Runnable task) {
    call(
        () -> {
          task.run();
          return true;
        });
  }

  private <T> T call(Supplier<T> task) {
    return Daemons.await(walker.submit(task), DEADLINE, "Stackweave's walker");
  }

  private Stream<ProfileSession> profiles(Channel... channels) {
    return Stream.of(channels)
        .map(sampler::session)
        .filter(Objects::nonNull)
        .map(ProfileSession.class::cast);
  }

  @Override
  public Map<String, Cache<?, ?>> caches() {
    Map<String, Cache<?, ?>> caches = new TreeMap<>(symbols.caches());
    if (process.vm() != null) {
      caches.putAll(process.vm().caches());
    }
    return caches;
  }

  @Override
  public List<ModuleSymbols> modules() {
    return ModuleSymbols.of(symbols.modules());
  }

  @Override
  public void clear() {
    symbols.clear();
    caches().values().forEach(Cache::invalidateAll);
    walkers.clearCaches();
  }

  void close(Duration deadline) {
    try {
      walker.close(deadline);
      results.close(deadline);
      symbols.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
