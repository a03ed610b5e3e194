package io.stackweave.jmx.internal.triggers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.LongTaskTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.stackweave.jmx.internal.meters.Poll;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchTest {
  private final MockClock clock = new MockClock();
  private MeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
  private final AtomicInteger load = registry.gauge("load", new AtomicInteger());
  private HourlyCap cap = new HourlyCap(100);
  private Watch watch;
  private Poll poll;

  @Test
  void theThresholdMustHoldWithoutABreak() {
    watch("load > 5 for 30s");
    load.set(6);
    assertThat(run(29)).isEmpty();
    load.set(5);
    assertThat(run(1)).isEmpty();
    load.set(7);
    assertThat(run(30)).isEmpty();
    assertThat(run(1)).containsExactly("trigger 1: load > 5 for 30s; it was 7");
  }

  @Test
  void theCooldownAndTheHourlyCapLimitFiring() {
    cap = new HourlyCap(3);
    watch("load < 1 then cooldown=1m");
    assertThat(run(60)).hasSize(1);
    assertThat(watch.row().state()).startsWith("cooling down for");
    assertThat(run(3540)).hasSize(2);
    assertThat(watch.row().state()).startsWith("held back");
    assertThat(run(1)).hasSize(1);
  }

  @Test
  void oneSlowRequestFiresOnceThoughTheMaximumLingers() {
    watch("requests > 2s then cooldown=0s");
    registry.timer("requests", "uri", "/fast").record(1, SECONDS);
    assertThat(run(2)).isEmpty();
    registry.timer("requests", "uri", "/slow").record(3000, MILLISECONDS);
    assertThat(run(10)).singleElement().asString().endsWith("it was 3s for {uri=/slow}");
    registry.timer("requests", "uri", "/fast").record(2500, MILLISECONDS);
    assertThat(run(600)).singleElement().asString().endsWith("it was 2.5s for {uri=/fast}");
  }

  @Test
  void aRequestDuringTheCooldownDoesNotFireAfterIt() {
    watch("requests max > 2s then cooldown=20s");
    registry.timer("requests").record(3, SECONDS);
    assertThat(run(5)).hasSize(1);
    registry.timer("requests").record(4, SECONDS);
    assertThat(run(60)).isEmpty();
  }

  @Test
  void aStarPicksTagsByTheirBeginning() {
    watch("requests{uri=/api/*} > 2s");
    registry.timer("requests", "uri", "/actuator").record(9, SECONDS);
    registry.timer("requests", "uri", "/api/orders").record(3, SECONDS);
    assertThat(run(1)).singleElement().asString().endsWith("3s for {uri=/api/orders}");
  }

  @Test
  void aTaskFiresWhileItStillRuns() {
    watch("tasks > 2s");
    LongTaskTimer.Sample task = registry.more().longTaskTimer("tasks").start();
    assertThat(run(2)).isEmpty();
    assertThat(run(1)).hasSize(1);
    task.stop();
  }

  @Test
  void rateAndMeanCoverTheLastPeriodOnly() {
    registry.counter("errors", "kind", "a").increment(1000);
    watch("errors > 10");
    assertThat(run(2)).isEmpty();
    registry.counter("errors", "kind", "a").increment(6);
    registry.counter("errors", "kind", "b").increment(6);
    assertThat(run(1)).singleElement().asString().endsWith("it was 12");

    registry.timer("calls").record(100, SECONDS);
    watch("calls mean > 1s");
    assertThat(run(2)).isEmpty();
    registry.timer("calls").record(1, SECONDS);
    registry.timer("calls").record(2, SECONDS);
    assertThat(run(1)).singleElement().asString().endsWith("it was 1.5s");
  }

  @Test
  void aMissingMeterIsNamedUntilItAppears() {
    registry.counter("jobs.done", "queue", "mail");
    assertThat(problemOf("jobs.dne > 1"))
        .isEqualTo("no meter named jobs.dne has appeared; there are jobs.done");
    assertThat(problemOf("jobs.done{queue=fax} count > 1")).endsWith("one has {queue=mail}");
    registry.counter("jobs.done", "queue", "fax").increment(2);
    assertThat(run(1)).hasSize(1);
    assertThat(watch.row().problem()).isEmpty();
  }

  @Test
  void aRuleThatDoesNotFitItsMeterSaysSo() {
    Gauge.builder("used", () -> 1).baseUnit("bytes").register(registry);
    FunctionCounter.builder("broken", this, unused -> Integer.parseInt("x")).register(registry);
    assertThat(problemOf("load mean > 1")).isEqualTo("load has no mean; allowed: [value, max]");
    assertThat(problemOf("used > 1m")).contains("which is in bytes");
    assertThat(problemOf("broken > 1")).contains("cannot be read", "NumberFormatException");
  }

  @Test
  void aSlowRequestFiresThoughASlowerOneIsStillTheMaximum() {
    watch("requests > 2s then cooldown=0s");
    registry.timer("requests").record(9, SECONDS);
    assertThat(run(5)).hasSize(1);
    registry.timer("requests").record(1, SECONDS);
    assertThat(run(5)).isEmpty();
    registry.timer("requests").record(3, SECONDS);
    assertThat(run(5)).singleElement().asString().endsWith("it was 3s");
  }

  @Test
  void aReportedRequestFiresAmongManyFastOnes() {
    watch("requests{uri=/api/*} > 2s then cooldown=0s");
    request("/api/a", 9_000);
    assertThat(run(5)).hasSize(1);
    request("/other", 5_000);
    request("/api/a", 1_999);
    assertThat(run(5)).isEmpty();
    request("/api/a", 3_000);
    for (int i = 0; i < 100; i++) {
      request("/api/a", 10);
    }
    assertThat(run(5)).singleElement().asString().endsWith("it was 3s for {uri=/api/a}");
  }

  private void request(String uri, long millis) {
    watch.hear("requests", MILLISECONDS.toNanos(millis), () -> List.of(Tag.of("uri", uri)));
    registry.timer("requests", "uri", uri).record(millis, MILLISECONDS);
  }

  /** The JDK's loads cover the time since anybody last read them. */
  @ParameterizedTest
  @ValueSource(strings = {"process.cpu.usage", "system.cpu.usage", "jvm.cpu.recent_utilization"})
  void aCpuLoadIsWorkedOutAndItsGaugeIsLeftAlone(String name) {
    AtomicInteger readings = new AtomicInteger();
    Gauge.builder(name, () -> -readings.incrementAndGet()).register(registry);
    watch(name + " > 0");
    assertThat(run(1)).isEmpty();
    for (int polls = 0; polls < 100 && run(1).isEmpty(); polls++) {
      for (long end = System.nanoTime() + 50_000_000; System.nanoTime() < end; ) {
        Thread.onSpinWait();
      }
    }

    assertThat(watch.row().value()).isPositive().isLessThanOrEqualTo(1);
    assertThat(readings).hasValue(0);
  }

  @Test
  void twoRulesShareOneReading() {
    AtomicInteger sinceLastReading = new AtomicInteger(7);
    Gauge.builder("peak", () -> sinceLastReading.getAndSet(0)).register(registry);
    watch("peak > 5");
    assertThat(run(1)).hasSize(1);

    watch("peak > 6");
    assertThat(watch.poll(poll, cap::admit)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRegistryThatCountsByStepsGivesTrueFigures(boolean composite) {
    MeterRegistry steps = countingByStepsOfTenSeconds();
    registry = composite ? new CompositeMeterRegistry(clock).add(steps) : steps;
    Map<String, Double> expected = Map.of("rate", 2.0, "mean", 3.0, "count", 60.0);

    expected.forEach(
        (statistic, value) -> {
          watch(statistic + "s " + statistic + " > 1000");
          for (int second = 0; second < 30; second++) {
            registry.timer(statistic + "s").record(2, SECONDS);
            registry.timer(statistic + "s").record(4, SECONDS);
            run(1);
          }
          assertThat(watch.row().value()).as(statistic).isEqualTo(value);
          assertThat(steps.timer(statistic + "s").count()).isEqualTo(20);
        });
  }

  @Test
  void functionsThatAreCountedByStepsAreReadAtOnce() {
    registry = countingByStepsOfTenSeconds();
    FunctionCounter.builder("done", load, AtomicInteger::get).register(registry);
    FunctionTimer.builder("spent", load, AtomicInteger::get, n -> 250.0 * n.get(), MILLISECONDS)
        .register(registry);

    Map.of("done > 5", "it was 6", "spent > 200ms", "it was 0.25s")
        .forEach(
            (rule, reason) -> {
              watch(rule);
              assertThat(run(2)).isEmpty();
              load.addAndGet(6);
              assertThat(run(1)).singleElement().asString().endsWith(reason);
            });
  }

  private MeterRegistry countingByStepsOfTenSeconds() {
    return new SimpleMeterRegistry(Map.of("simple.mode", "step", "simple.step", "10s")::get, clock);
  }

  private String problemOf(String rule) {
    watch(rule);
    assertThat(run(1)).isEmpty();
    return watch.row().problem();
  }

  private void watch(String rule) {
    watch = new Watch(1, Rule.parse(rule, Action.DEFAULT), clock.monotonicTime());
  }

  /** Polls once a second, and returns the reasons of what fired. */
  private List<String> run(int seconds) {
    List<String> reasons = new ArrayList<>();
    for (int i = 0; i < seconds; i++) {
      clock.addSeconds(1);
      poll = new Poll(() -> registry, clock.monotonicTime(), poll);
      watch.poll(poll, cap::admit).ifPresent(reasons::add);
    }
    return reasons;
  }
}
