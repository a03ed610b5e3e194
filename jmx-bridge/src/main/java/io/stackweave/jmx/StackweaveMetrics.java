package io.stackweave.jmx;

import com.github.benmanes.caffeine.cache.Cache;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.bridge.Diagnostics.Statistics;
import io.stackweave.internal.bridge.Supervised;
import io.stackweave.jmx.internal.beans.CacheRow;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Publishes Stackweave's own work and cost as {@code stackweave.*} meters. */
public final class StackweaveMetrics implements MeterBinder, AutoCloseable {
  private final Diagnostics diagnostics;
  private final CaptureExporter exporter;
  private final Queue<Runnable> removals = new ConcurrentLinkedQueue<>();

  public StackweaveMetrics(Stackweave stackweave, CaptureExporter exporter) {
    this.diagnostics = Diagnostics.of(stackweave);
    this.exporter = exporter;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Binding binding = new Binding(registry);
    binding.samples();
    binding.cost();
    diagnostics.symbolCaches().caches().forEach(binding::cache);
    binding.exports();
    diagnostics.supervised().forEach(binding::background);
  }

  /** Removes the meters from every registry that they were bound to. */
  @Override
  public void close() {
    for (Runnable removal = removals.poll(); removal != null; removal = removals.poll()) {
      removal.run();
    }
  }

  private Statistics now() {
    return diagnostics.statistics();
  }

  private final class Binding {
    private final MeterRegistry registry;

    Binding(MeterRegistry registry) {
      this.registry = registry;
    }

    void samples() {
      counter("samples.taken", "Stacks that were walked", () -> now().samplesTaken());
      for (String reason : now().lostByReason().keySet()) {
        counter(
            "samples.lost",
            "Intervals for which no stack was recorded",
            () -> now().lostByReason().getOrDefault(reason, 0L),
            "reason",
            reason);
      }
      for (String reason : now().incompleteByReason().keySet()) {
        counter(
            "samples.incomplete",
            "Stacks with a gap",
            () -> now().incompleteByReason().getOrDefault(reason, 0L),
            "reason",
            reason);
      }
    }

    void cost() {
      keep(
          FunctionTimer.builder(
                  "stackweave.handler",
                  diagnostics,
                  unused -> now().handlerCalls(),
                  unused -> now().handlerNanos(),
                  TimeUnit.NANOSECONDS)
              .description("Pauses of the application's threads in the signal handler")
              .register(registry));
      keep(
          FunctionCounter.builder(
                  "stackweave.walker.cpu", diagnostics, unused -> now().walkerCpuNanos() / 1e9)
              .description("CPU time spent on walking stacks")
              .baseUnit("seconds")
              .register(registry));
      bytes("ring.used", "Samples that wait for the walker", () -> now().ringUsedBytes());
      bytes("ring.capacity", "The ring's native memory", () -> now().ringCapacityBytes());
      bytes(
          "memory.retained",
          "Heap held by kept captures and continuous mode",
          () -> now().retainedBytes());
    }

    void cache(String name, Cache<?, ?> cache) {
      String gets = "Lookups in a symbol cache";
      counter("cache.gets", gets, () -> cache.stats().hitCount(), "cache", name, "result", "hit");
      counter("cache.gets", gets, () -> cache.stats().missCount(), "cache", name, "result", "miss");
      counter(
          "cache.evictions",
          "Entries that a symbol cache dropped for room",
          () -> cache.stats().evictionCount(),
          "cache",
          name);
      gauge("cache.size", "Entries in a symbol cache", null, cache::estimatedSize, "cache", name);
      bytes(
          "cache.memory",
          "Heap held by a symbol cache",
          () -> CacheRow.of(name, cache).bytes(),
          "cache",
          name);
    }

    void background(Supervised work) {
      counter(
          "background.failures",
          "Failures of a background thread's work",
          work::failures,
          "thread",
          work.thread());
      gauge(
          "background.failing",
          "1 from such a failure until the work resumes",
          null,
          () -> work.failing() ? 1 : 0,
          "thread",
          work.thread());
    }

    void exports() {
      counter("export.sent", "Profiles that the collector accepted", exporter::sent);
      counter("export.dropped", "Profiles that were given up", exporter::dropped);
      gauge("export.queued", "Profiles that wait for the collector", null, exporter::queued);
    }

    // Micrometer holds a meter's object weakly and its function strongly, so functions hold ours.
    private void counter(String name, String description, DoubleSupplier value, String... tags) {
      keep(
          FunctionCounter.builder("stackweave." + name, value, unused -> value.getAsDouble())
              .description(description)
              .tags(tags)
              .register(registry));
    }

    private void bytes(String name, String description, DoubleSupplier value, String... tags) {
      gauge(name, description, BaseUnits.BYTES, value, tags);
    }

    private void gauge(
        String name,
        String description,
        @Nullable String unit,
        DoubleSupplier value,
        String... tags) {
      keep(
          Gauge.builder("stackweave." + name, value::getAsDouble)
              .description(description)
              .baseUnit(unit)
              .tags(tags)
              .register(registry));
    }

    private void keep(Meter meter) {
      removals.add(() -> registry.remove(meter));
    }
  }
}
