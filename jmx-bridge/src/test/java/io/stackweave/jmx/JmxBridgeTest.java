package io.stackweave.jmx;

import static io.stackweave.jmx.Beans.await;
import static io.stackweave.jmx.Beans.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.jmx.internal.beans.ExporterMXBean;
import io.stackweave.jmx.internal.beans.SymbolCacheMXBean;
import io.stackweave.jmx.internal.beans.TriggersMXBean;
import io.stackweave.testing.LogLines;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMX;
import javax.management.MBeanServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JmxBridgeTest {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final TriggersMXBean triggers =
      JMX.newMXBeanProxy(server, name("Triggers"), TriggersMXBean.class);
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final CountingExporter exporter = new CountingExporter();
  private ScriptedStackweave stackweave;
  private JmxBridge bridge;
  @TempDir Path directory;

  @BeforeEach
  void create() {
    stackweave = new ScriptedStackweave(directory);
    registry.gauge("load", this, unused -> 5);
  }

  @AfterEach
  void closingLeavesNothing() {
    if (bridge != null) {
      bridge.close();
      bridge.close();
    }
    assertThat(server.queryNames(name("*"), null)).isEmpty();
    assertThat(stackweave.listeners).isEmpty();
    await(() -> !threadRuns());
  }

  @Test
  void rulesAreWatchedAgainAfterAnError() {
    AtomicInteger readings = new AtomicInteger();
    MeterRegistry failing =
        new SimpleMeterRegistry() {
          @Override
          public List<Meter> getMeters() {
            if (readings.incrementAndGet() <= 2) {
              throw new OutOfMemoryError("injected");
            }
            return registry.getMeters();
          }
        };
    try (LogLines log = new LogLines("io.stackweave")) {
      Settings settings =
          Settings.empty()
              .with(
                  Map.of("triggers.rules", "load > 4 then save=none", "triggers.period", "100ms"));
      bridge = JmxBridge.start(stackweave, settings, exporter, failing);
      await(() -> !exporter.exported.isEmpty());
      assertThat(log.lines())
          .filteredOn(line -> line.contains("injected"))
          .singleElement()
          .asString()
          .contains("stackweave-triggers");
    }
  }

  @Test
  void withNoRuleThereIsNoThread() {
    bridge = JmxBridge.start(stackweave, Settings.empty(), exporter);
    assertThat(threadRuns()).isFalse();
    assertThat(bridge.status()).isEqualTo("Scripted\nExport: to a list\nTriggers: no rules");
  }

  @Test
  void withNoRegistryRulesSeeTheJvmsMeters() {
    bridge = JmxBridge.start(stackweave, Settings.empty(), exporter);
    assertThat(triggers.listMeters())
        .contains("process.cpu.usage", "jvm.gc.overhead", "stackweave.samples.lost");
    triggers.addRule("jvm.memory.used{area=heap} > 1KB then save=none");
    await(() -> !exporter.exported.isEmpty());
    assertThat(exporter.exported.get(0).reason()).matches("trigger 1: jvm.* it was [0-9.]+MB");
  }

  @Test
  void aRuleSavesAndExportsItsCaptureAndTheSecondsBefore() throws IOException {
    stackweave.continuous = true;
    start(Map.of("triggers.rules", "load > 4 then wall save=json,collapsed"));
    await(() -> triggers.getHistory().size() == 2);
    assertThat(exporter.exported)
        .extracting(capture -> capture.event() + " " + capture.reason())
        .containsExactly(
            "cpu before trigger 1: load > 4 then wall save=json,collapsed; it was 5",
            "wall trigger 1: load > 4 then wall save=json,collapsed; it was 5");
    try (var files = Files.list(directory.resolve("triggered"))) {
      assertThat(files).hasSize(4);
    }
    assertThat(triggers.getFiredInLastHour()).isOne();
  }

  @Test
  void aBusyProfilerStillGivesASnapshot() {
    stackweave.busy = true;
    start(Map.of("triggers.rules", "load > 4 then cpu"));
    await(() -> !exporter.exported.isEmpty());
    assertThat(exporter.exported.get(0).event()).isEqualTo(Event.SNAPSHOT);
    assertThat(exporter.exported.get(0).reason()).endsWith("since the profiler was busy");
  }

  @Test
  void aFolderThatCannotBeWrittenDoesNotStopTheExport() throws IOException {
    Files.createFile(directory.resolve("triggered"));
    start(Map.of("triggers.rules", "load > 4"));
    await(() -> !triggers.getHistory().isEmpty());
    assertThat(triggers.getHistory().get(0)).contains("not saved as json", "export: queued");
  }

  @Test
  void stallsShareTheHourlyCap() {
    start(Map.of("triggers.cooldown", "0s", "triggers.max-per-hour", "2"));
    for (int i = 0; i < 3; i++) {
      stackweave.stall();
    }
    await(() -> triggers.getHistory().size() == 3);
    assertThat(exporter.exported).extracting(Capture::id).containsExactly(1L, 2L);
    assertThat(triggers.getHistory().get(0)).contains("triggers.max-per-hour");
    assertThat(triggers.getHistory().get(1)).contains("saved as " + directory);
    triggers.addRule("load > 4");
    await(() -> triggers.getRuleLines().get(0).contains("held back"));
  }

  @Test
  void badSettingsAreListedAndTheGoodRulesRun() {
    start(
        Map.of(
            "triggers.rules", "load >> 1\r\n  LOAD  Above 4 ;lod.x > 1;;",
            "triggers.cooldown", "soon",
            "triggers.max-disk", "big"));
    await(() -> !exporter.exported.isEmpty() && triggers.getProblems().size() == 4);
    assertThat(bridge.status())
        .contains(
            "Cannot read the rule \"load >> 1\"",
            "triggers.cooldown keeps its default",
            "triggers.max-disk keeps its default",
            "no meter named lod.x has appeared");
  }

  @Test
  void rulesComeAndGoThroughTheBean() {
    start(Map.of());
    int number = triggers.addRule("load > 9");
    assertThat(triggers.addRule(" load  > 9 ")).isEqualTo(number);
    await(() -> triggers.getRules().get(0).value() == 5);
    assertThatThrownBy(() -> triggers.removeRule(7)).hasMessageContaining("there are: [1]");
    assertThatThrownBy(() -> triggers.addRule(null)).hasMessageContaining("is null");
    triggers.removeRule(number);
    assertThat(triggers.getRules()).isEmpty();
    triggers.addRule("load > 1");
    await(() -> !exporter.exported.isEmpty());
  }

  @Test
  void aSecondCopyLeavesTheBeansAndTheSharedRulesToTheFirst() {
    Map<String, String> shared = Map.of("triggers.rules", "load > 4; only.second > 0");
    assertThat(JmxBridge.alreadyRegistered()).isFalse();
    start(shared);
    assertThat(JmxBridge.alreadyRegistered()).isTrue();
    await(() -> triggers.getProblems().size() == 1);

    MeterRegistry other = new SimpleMeterRegistry();
    other.gauge("load", this, unused -> 5);
    other.gauge("only.second", this, unused -> 5);
    ScriptedStackweave second = new ScriptedStackweave(directory);
    try (JmxBridge copy = JmxBridge.start(second, settings(shared), exporter, other)) {
      await(() -> !second.taken.isEmpty());
      assertThat(second.taken).singleElement().matches(it -> it.reason().contains("only.second"));
      assertThat(copy.registered()).isFalse();
      assertThat(copy.status()).contains("another copy");
    }
    assertThat(server.queryNames(name("*"), null)).hasSize(4);
  }

  @Test
  void onlyOneCopyExportsContinuousProfiles() {
    stackweave.continuous = true;
    start(Map.of());
    ScriptedStackweave second = new ScriptedStackweave(directory);
    second.continuous = true;
    try (JmxBridge copy = JmxBridge.start(second, Settings.empty(), exporter)) {
      assertThat(stackweave.continuous).isFalse();
      assertThat(copy.status()).contains("its continuous mode is paused");
    }
    assertThat(stackweave.continuous).isTrue();
  }

  @Test
  void beansShowTheCachesAndTheExporter() {
    start(Map.of());
    assertThat(stackweave.cache.get("key", key -> "12345")).isEqualTo("12345");
    assertThat(stackweave.cache.getIfPresent("key")).isNotNull();
    var symbols = JMX.newMXBeanProxy(server, name("SymbolCache"), SymbolCacheMXBean.class);
    assertThat(
            new long[] {
              symbols.getSize(),
              symbols.getBytes(),
              symbols.getMaxBytes(),
              symbols.getHits(),
              symbols.getMisses()
            })
        .containsExactly(1, 5, 1000, 1, 1);
    assertThat(symbols.getProblems()).containsExactly("liba.so: truncated");
    assertThat(symbols.getModules().get(0).source()).isEqualTo(".dynsym");
    symbols.clear();
    assertThat(symbols.getSize()).isZero();

    var export = JMX.newMXBeanProxy(server, name("Exporter"), ExporterMXBean.class);
    assertThat(export.getQueued() + " " + export.getDropped() + " " + export.getLastError())
        .isEqualTo("5 6 404");
  }

  @Test
  void metersShowTheCostUntilTheyAreClosed() {
    MeterRegistry meters = new SimpleMeterRegistry();
    try (StackweaveMetrics metrics = new StackweaveMetrics(stackweave, exporter)) {
      metrics.bindTo(meters);
      System.gc();
      assertThat(meters.get("stackweave.samples.taken").functionCounter().count()).isEqualTo(100);
      assertThat(
              meters
                  .get("stackweave.samples.lost")
                  .tag("reason", "ring full")
                  .functionCounter()
                  .count())
          .isEqualTo(2);
      assertThat(meters.get("stackweave.samples.incomplete").functionCounter().count())
          .isEqualTo(3);
      assertThat(meters.get("stackweave.handler").functionTimer().mean(TimeUnit.NANOSECONDS))
          .isEqualTo(4000);
      assertThat(meters.get("stackweave.walker.cpu").functionCounter().count()).isEqualTo(1.5);
      assertThat(meters.get("stackweave.ring.used").gauge().value()).isEqualTo(4);
      assertThat(meters.get("stackweave.memory.retained").gauge().value()).isEqualTo(16);
      assertThat(meters.get("stackweave.cache.gets").functionCounters()).hasSize(2);
      assertThat(meters.get("stackweave.export.dropped").functionCounter().count()).isEqualTo(6);
    }
    assertThat(meters.getMeters()).isEmpty();
  }

  private void start(Map<String, String> given) {
    bridge = JmxBridge.start(stackweave, settings(given), exporter, registry);
  }

  private static Settings settings(Map<String, String> given) {
    return Settings.empty()
        .with("triggers.period", "50ms")
        .with("triggers.save", "json")
        .with(given);
  }

  private static boolean threadRuns() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("stackweave-triggers"));
  }
}
