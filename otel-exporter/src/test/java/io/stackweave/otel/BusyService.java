package io.stackweave.otel;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.stackweave.Capture;
import io.stackweave.CaptureListener;
import io.stackweave.CaptureOptions;
import io.stackweave.CaptureSummary;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.background.Clock;
import io.stackweave.internal.bridge.CurrentSpans;
import io.stackweave.internal.session.Engines;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Programs that profile themselves, export to an endpoint, and print the truth. */
final class BusyService {
  private static volatile long sink;

  private BusyService() {}

  private static Settings settings(String endpoint) {
    return Settings.empty()
        .with("export.endpoint", endpoint)
        .with("export.shutdown-timeout", "1m")
        .with("export.resource-on-samples", "true");
  }

  private static long nanos(Capture capture) {
    return capture.count() * capture.interval().toNanos();
  }

  private static long processCpuNanos() {
    return ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class)
        .getProcessCpuTime();
  }

  /** Continuous mode on a clock of our own, with a capture each minute and a rule that fires. */
  static final class TenMinutes {
    public static void main(String[] endpoint) throws Exception {
      Settings settings =
          settings(endpoint[0])
              .with(
                  Map.of(
                      "continuous.cpu-interval", "4ms",
                      "triggers.rules", "load > 0 then cpu duration=20s before=30s",
                      "triggers.save", "none",
                      "triggers.cooldown", "0s",
                      "triggers.period", "100ms"));
      AtomicLong clock = new AtomicLong();
      Method open = Engines.class.getDeclaredMethod("open", Settings.class, Clock.class);
      open.setAccessible(true);
      Stackweave stackweave = (Stackweave) open.invoke(null, settings, (Clock) clock::get);
      ProfileExporter exporter = ProfileExporter.create(stackweave, settings);
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      AtomicInteger load = meters.gauge("load", new AtomicInteger());
      AtomicLong exported = new AtomicLong();
      stackweave.addListener(
          new CaptureListener() {
            @Override
            public void periodEnded(Capture period) {
              exported.addAndGet(nanos(period));
            }
          });
      JmxBridge bridge =
          JmxBridge.start(stackweave, settings, CaptureExporter.of(exporter), meters);

      stackweave.startContinuous();
      long cpuAtStart = processCpuNanos();
      long capture = 0;
      for (int period = 0; period < 60; period++) {
        if (period % 6 == 0) {
          capture =
              stackweave.start(CaptureOptions.of(Event.CPU).withDuration(Duration.ofHours(1)));
        } else if (period % 6 == 2) {
          exporter.export(stackweave.stop(capture));
        } else if (period % 24 == 3) {
          int before = stackweave.captures().size();
          load.set(1);
          Fixtures.await("the rule", () -> stackweave.captures().size() >= before + 2);
          load.set(0);
        }
        work(TimeUnit.MILLISECONDS.toNanos(50));
        clock.addAndGet(TimeUnit.SECONDS.toNanos(10));
        stackweave.startContinuous(); // It is on, but this makes it look at the clock.
      }
      long cpu = processCpuNanos() - cpuAtStart;
      stackweave.stopContinuous();

      long triggered = 0;
      for (CaptureSummary summary : stackweave.captures()) {
        Capture kept = stackweave.stop(summary.id());
        if (kept.event() == Event.CPU && kept.count() > 0) {
          Fixtures.await(summary, () -> exporter.statusOf(kept.id()).isPresent());
          exported.addAndGet(nanos(kept));
          triggered += kept.reason().contains("trigger") ? 1 : 0;
        }
      }
      bridge.close();
      stackweave.close();
      exporter.close();
      System.out.printf("true=%d exported=%d triggered=%d%n", cpu, exported.get(), triggered);
    }

    private static void work(long cpuNanos) {
      var threads = ManagementFactory.getThreadMXBean();
      for (long end = threads.getCurrentThreadCpuTime() + cpuNanos;
          threads.getCurrentThreadCpuTime() < end; ) {
        spin();
      }
    }
  }

  /** 10,000 traces, each on a virtual thread of its own. */
  static final class ManyTraces {
    public static void main(String[] endpoint) throws Exception {
      Settings settings = settings(endpoint[0]);
      Stackweave stackweave = Stackweave.open(settings);
      try (ProfileExporter exporter = ProfileExporter.create(stackweave, settings);
          stackweave) {
        long id =
            stackweave.start(
                CaptureOptions.of(Event.CPU)
                    .withInterval(Duration.ofMillis(1))
                    .withDuration(Duration.ofHours(1)));
        CurrentSpans spans = new CurrentSpans();
        ExecutorService threads =
            (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (long trace = 1; trace <= 10_000; trace++) {
          String digits = HexFormat.of().toHexDigits(trace);
          threads.execute(
              () -> {
                spans.set("feedfeedfeedfeed" + digits, digits);
                spin();
                spans.clear();
              });
        }
        threads.shutdown();
        threads.awaitTermination(5, TimeUnit.MINUTES);
        Capture capture = stackweave.stop(id);
        exporter.export(capture);
        long traces =
            Pattern.compile("(feed){4}\\p{XDigit}{16}")
                .matcher(capture.render("json"))
                .results()
                .map(match -> match.group())
                .distinct()
                .count();
        System.out.printf("traces=%d nanos=%d%n", traces, nanos(capture));
      }
    }
  }

  private static void spin() {
    long value = sink | 1;
    for (int i = 0; i < 200_000; i++) {
      value = value * 31 + (value >>> 7);
    }
    sink = value;
  }
}
