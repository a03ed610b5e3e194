package io.stackweave.jmx.internal.meters;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.stackweave.internal.bridge.CpuLoad;
import io.stackweave.jmx.internal.meters.Figures.Kind;
import io.stackweave.jmx.internal.meters.Figures.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One round of readings. Each meter is read once at most, so that all rules see the same figures.
 * Used by one thread.
 */
public final class Poll {
  /** Micrometer's names, in both of its conventions, for the loads that a reading resets. */
  private static final Set<String> PROCESS_LOADS =
      Set.of("process.cpu.usage", "jvm.cpu.recent_utilization");

  private static final String SYSTEM_LOAD = "system.cpu.usage";

  private final Supplier<MeterRegistry> registry;
  private final long nanos;
  private final Map<Meter.Id, Figures> before;
  private final Map<Meter.Id, Figures> read = new HashMap<>();
  private final @Nullable CpuLoad loadBefore;
  private @Nullable CpuLoad load;
  private @Nullable List<Meter> meters;

  /**
   * Reads nothing yet.
   *
   * @param previous the round before, if there was one
   */
  public Poll(Supplier<MeterRegistry> registry, long nanos, @Nullable Poll previous) {
    this.registry = registry;
    this.nanos = nanos;
    before = previous == null ? Map.of() : previous.read;
    loadBefore = previous == null ? null : previous.load;
  }

  public long nanos() {
    return nanos;
  }

  public List<Meter> meters() {
    if (meters == null) {
      meters = registry.get().getMeters();
    }
    return meters;
  }

  public Figures figures(Meter meter) {
    return read.computeIfAbsent(meter.getId(), unused -> read(meter));
  }

  private Figures read(Meter meter) {
    String name = meter.getId().getName();
    if (meter instanceof Gauge && (PROCESS_LOADS.contains(name) || name.equals(SYSTEM_LOAD))) {
      return Figures.ofGauge(load(name));
    }
    Meter source = StepMeters.behind(meter);
    Optional<Figures> direct = StepMeters.fromFunctions(source);
    if (direct.isPresent()) {
      return direct.get();
    }
    return StepMeters.steps(source)
        .map(steps -> stepped(source, steps, before.get(meter.getId())))
        .orElseGet(() -> shown(source));
  }

  private double load(String name) {
    if (load == null) {
      load = CpuLoad.now();
    }
    if (loadBefore == null) {
      return Double.NaN;
    }
    return name.equals(SYSTEM_LOAD)
        ? load.ofSystemSince(loadBefore)
        : load.ofProcessSince(loadBefore);
  }

  /** Such a meter shows its last whole step alone, so the steps are added up here. */
  private static Figures stepped(Meter meter, StepMeters.Steps steps, @Nullable Figures earlier) {
    long number;
    Figures shown;
    do {
      number = steps.current();
      shown = shown(meter);
    } while (number != steps.current());
    double count = shown.count();
    double total = shown.total();
    Step last = earlier == null ? null : earlier.step();
    if (earlier != null && last != null) {
      count += earlier.count() - (last.number() == number ? last.count() : 0);
      total += earlier.total() - (last.number() == number ? last.total() : 0);
    }
    Step step = new Step(number, steps.millis() / 1e3, shown.count(), shown.total());
    return new Figures(shown.kind(), shown.level(), count, total, shown.max(), step);
  }

  private static Figures shown(Meter meter) {
    if (meter instanceof Gauge gauge) {
      return Figures.ofGauge(gauge instanceof TimeGauge time ? time.value(SECONDS) : gauge.value());
    } else if (meter instanceof Counter counter) {
      return Figures.ofEvents(Kind.COUNTER, counter.count(), 0, 0);
    } else if (meter instanceof FunctionCounter counter) {
      return Figures.ofEvents(Kind.COUNTER, counter.count(), 0, 0);
    } else if (meter instanceof Timer timer) {
      return Figures.ofEvents(
          Kind.TIMER, (double) timer.count(), timer.totalTime(SECONDS), timer.max(SECONDS));
    } else if (meter instanceof DistributionSummary summary) {
      return Figures.ofEvents(
          Kind.TIMER, (double) summary.count(), summary.totalAmount(), summary.max());
    } else if (meter instanceof FunctionTimer timer) {
      return Figures.ofEvents(Kind.FUNCTION_TIMER, timer.count(), timer.totalTime(SECONDS), 0);
    } else if (meter instanceof LongTaskTimer tasks) {
      return new Figures(Kind.TASKS, tasks.activeTasks(), 0, 0, tasks.max(SECONDS), null);
    }
    var measurements = meter.measure().iterator();
    return Figures.ofGauge(measurements.hasNext() ? measurements.next().getValue() : Double.NaN);
  }
}
