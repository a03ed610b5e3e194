package io.stackweave.jmx;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.stackweave.Diagnosis;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.jmx.internal.beans.Registration;
import io.stackweave.jmx.internal.triggers.MeterSource;
import io.stackweave.jmx.internal.triggers.Triggers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Registers the {@code stackweave:*} MBeans on the platform MBean server, and runs the triggers.
 *
 * <p>Starting it throws nothing for a profiler that is not available, for bad trigger settings or
 * for MBeans that another copy of Stackweave has registered: {@link #status} tells of each. It does
 * not own the profiler or the exporter, and leaves both open. It exports what an operator or a
 * trigger asks for; the periods of continuous mode are the exporter's own business.
 */
public final class JmxBridge implements AutoCloseable {
  private final Stackweave stackweave;
  private final CaptureExporter exporter;
  private final Registration registration = new Registration();
  private final Triggers triggers;

  private JmxBridge(
      Stackweave stackweave, Settings settings, CaptureExporter exporter, MeterSource meters) {
    this.stackweave = stackweave;
    this.exporter = exporter;
    this.triggers =
        new Triggers(stackweave, settings, exporter, meters, registration::watchedByAnotherCopy);
  }

  /**
   * Starts with no registry. Rules then see Micrometer's JVM and system meters and Stackweave's
   * own, which are set up only once a rule exists.
   */
  public static JmxBridge start(
      Stackweave stackweave, Settings settings, CaptureExporter exporter) {
    return new JmxBridge(stackweave, settings, exporter, new JvmMeters(stackweave, exporter))
        .open();
  }

  /**
   * Starts with rules that see the application's meters. It adds none to the registry: for that,
   * bind a {@link StackweaveMetrics}.
   */
  public static JmxBridge start(
      Stackweave stackweave, Settings settings, CaptureExporter exporter, MeterRegistry registry) {
    return new JmxBridge(stackweave, settings, exporter, () -> registry).open();
  }

  /** Whether some copy of Stackweave, from any class loader, has registered the MBeans. */
  public static boolean alreadyRegistered() {
    return Registration.taken();
  }

  /** Whether the registered MBeans are this bridge's, and not another copy's. */
  public boolean registered() {
    return registration.owner();
  }

  /** For people: the state of the profiler, the exporter and the triggers, on a line each. */
  public String status() {
    List<String> lines = new ArrayList<>();
    lines.add(stackweave.status().strip());
    lines.add("Export: " + exporter.status());
    lines.addAll(exporter.statusLines());
    lines.addAll(triggers.statusLines());
    registration.problem().ifPresent(problem -> lines.add("MBeans: " + problem));
    return String.join("\n", lines);
  }

  /** Where single events of timers are reported, so that a rule on a maximum misses none. */
  public TimerEvents timerEvents() {
    return new TimerEvents() {
      @Override
      public boolean wanted() {
        return triggers.hasRules();
      }

      @Override
      public void ended(String timer, long nanos, Supplier<List<Tag>> tags) {
        triggers.hear(timer, nanos, tags);
      }
    };
  }

  /** As {@link Diagnosis#of}. It is also kept as the latest, and the MBean announces it. */
  public Diagnosis diagnose(Duration duration) {
    return triggers.diagnoser().take(duration);
  }

  /**
   * The latest that this bridge, its MBean or a trigger took.
   *
   * @throws io.stackweave.UnknownCaptureException if none is kept
   */
  public Diagnosis latestDiagnosis() {
    return triggers.diagnoser().latest();
  }

  /** Stops the triggers and unregisters the MBeans. */
  @Override
  public void close() {
    registration.close();
    triggers.close();
  }

  private JmxBridge open() {
    registration.open(stackweave, exporter, triggers, this::status);
    triggers.start();
    return this;
  }
}
