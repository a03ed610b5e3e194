package io.stackweave.internal.vitals;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.hotspot.tables.UnsupportedVmException;
import io.stackweave.internal.hotspot.threads.VmTables;
import io.stackweave.internal.probe.LinkLostException;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.internal.vitals.jvm.JvmSigns;
import io.stackweave.internal.vitals.jvm.PauseWatch;
import io.stackweave.internal.vitals.kernel.DescriptorGauge;
import io.stackweave.internal.vitals.kernel.ProcessGauge;
import io.stackweave.internal.vitals.kernel.SchedulerGauge;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Watches one JVM for as long as a log is open, and writes to all that are. It has no thread: the
 * one that samples calls {@link #tick}. Inside the application a pause stops that thread too, which
 * loses nothing, since a pause is read from what the VM has noted of it.
 */
public final class VitalSigns {
  /** What {@link #tick} returns when it can wait for whatever else wakes the thread. */
  public static final long NO_HURRY = Long.MAX_VALUE;

  /**
   * Two collections between two looks can be told apart, and three cannot. This leaves no room for
   * three, unless two are shorter than 50 ms.
   */
  private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(96);

  /** While collections follow each other so closely. */
  private static final long BUSY_LOOK_NANOS = LOOK_NANOS / 2;

  /** A short profile must have enough values to show a trend. */
  private static final long EAGER_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** While a pause lasts, so that its end is seen before the next one's. */
  private static final long STOPPED_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Periods look that often only for a while after a pause that was nearly so long. */
  private static final long ALERTING_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private static final long ALERT_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final Duration SECOND = Duration.ofSeconds(1), MINUTE = Duration.ofMinutes(1);

  private static final String HIDDEN =
      "The JVM runs with -XX:-UsePerfData, so its pauses and its counts of threads and classes are"
          + " unknown. -XX:+PerfDisableSharedMem avoids the file in /tmp and keeps them.";

  private final @Nullable VmTables tables;
  private final @Nullable Path process;
  private final ProcessLimits limits;
  private final LongSupplier timeOfDayMillis;
  private final List<VitalsLog> logs = new ArrayList<>();
  private final List<PacedGauge> gauges = new ArrayList<>();
  private final Map<Counter, Long> latest = new EnumMap<>(Counter.class);
  private boolean prepared;
  private @Nullable JvmSigns jvm;
  private String jvmProblem = "";
  private @Nullable PauseWatch pauses;
  private long alertUntil = System.nanoTime();
  private long lastLook = alertUntil;
  private long busyUntil = alertUntil, eagerUntil = alertUntil, lastCollection = alertUntil;
  private long throttlingReadAt;
  private long throttledPeriods;

  private VitalSigns(
      @Nullable VmTables tables,
      @Nullable Path process,
      ProcessLimits limits,
      LongSupplier millis) {
    this.tables = tables;
    this.process = process;
    this.limits = limits;
    this.timeOfDayMillis = millis;
  }

  /** Reads nothing yet. */
  public static VitalSigns ofProcess(@Nullable VmTables tables, ProcessLimits limits) {
    return new VitalSigns(tables, limits.folder(), limits, System::currentTimeMillis);
  }

  /** The kernel no longer knows it, so it has only what is in its own memory. */
  public static VitalSigns ofCore(@Nullable VmTables tables, Instant ended) {
    return new VitalSigns(tables, null, ProcessLimits.OWN, ended::toEpochMilli);
  }

  /** It must be closed or dropped. */
  public VitalsLog open(VitalsLog.Use use) {
    VitalsLog log = new VitalsLog(use);
    if (use == VitalsLog.Use.PROFILE) {
      eagerUntil = System.nanoTime() + EAGER_NANOS;
    }
    if (use != VitalsLog.Use.DUMP) {
      begin(log);
      read(System.nanoTime(), gauge -> use == VitalsLog.Use.PROFILE || gauge.isCheap());
    }
    return log;
  }

  /** Closes one period, and opens the next with no gap. */
  public VitalsLog next(VitalsLog period) {
    VitalsLog next = new VitalsLog(period.use);
    logs.add(next);
    close(period);
    return next;
  }

  /** Takes the last readings. */
  public void close(VitalsLog log) {
    if (log.use == VitalsLog.Use.DUMP) {
      flushPauses();
      begin(log);
    }
    try {
      flushPauses().ifPresent(log.gathered::mark);
      read(System.nanoTime(), gauge -> log.use != VitalsLog.Use.PERIOD || gauge.isCheap());
      noteWhatIsMissing(log);
    } finally {
      drop(log);
    }
  }

  /** Ends a log that nobody will read. */
  public void drop(@Nullable VitalsLog log) {
    if (logs.remove(log) && logs.isEmpty()) {
      pauses = null;
      latest.clear();
    }
  }

  /** Does what is due, and returns within how many nanoseconds it wants the next call. */
  public long tick() {
    if (logs.isEmpty()) {
      return NO_HURRY;
    }
    long now = System.nanoTime();
    PauseWatch watch = pauses;
    if (watch != null && jvm != null && now - lastLook >= STOPPED_LOOK_NANOS / 2) {
      lastLook = now;
      try {
        jvm.look(now);
        watch.look(now);
      } catch (Unreadable | LinkLostException ended) {
        // The totals are still there at the next look, if the process is.
      }
    }
    for (int i = 0; i < gauges.size(); i++) {
      if (gauges.get(i).isDue(now, eagerUntil - now > 0)) {
        read(now, gauges.get(i));
      }
    }
    boolean alert = alertUntil - now > 0;
    for (int i = 0; i < logs.size(); i++) {
      alert |= logs.get(i).use == VitalsLog.Use.PROFILE;
    }
    if (watch == null || !alert) {
      return NO_HURRY;
    }
    long rest = busyUntil - now > 0 ? BUSY_LOOK_NANOS : LOOK_NANOS;
    return lastLook + (watch.isStopped() ? STOPPED_LOOK_NANOS : rest) - now;
  }

  private void begin(VitalsLog log) {
    prepare();
    logs.add(log);
    JvmSigns signs = jvm;
    if (pauses == null && signs != null && process != null) {
      attempt(() -> pauses = signs.watchPauses(System.nanoTime(), this::markPause));
    }
  }

  /** Finds the counters, which takes some milliseconds the first time. */
  public void prepare() {
    if (prepared) {
      return;
    }
    prepared = true;
    try {
      jvm = tables == null ? null : new JvmSigns(tables, timeOfDayMillis);
      jvmProblem = jvm != null && jvm.hidesCounters() ? HIDDEN : "";
    } catch (Unreadable | UnsupportedVmException | LinkLostException e) {
      jvmProblem = "The JVM's vital signs cannot be read from its memory.";
    }
    if (jvm != null) {
      gauges.add(new PacedGauge(jvm, SECOND, SECOND.multipliedBy(3)));
    }
    if (process != null) {
      boolean concurrent = jvm != null && jvm.collectsConcurrently();
      gauges.add(new PacedGauge(new ProcessGauge(process, limits), SECOND, SECOND.multipliedBy(3)));
      gauges.add(new PacedGauge(new DescriptorGauge(process), SECOND, MINUTE));
      gauges.add(
          new PacedGauge(new SchedulerGauge(process, concurrent), SECOND.multipliedBy(10), MINUTE));
    }
  }

  private Optional<Mark> flushPauses() {
    try {
      return pauses == null ? Optional.empty() : pauses.flush(System.nanoTime());
    } catch (Unreadable | LinkLostException ended) {
      return Optional.empty();
    }
  }

  private void read(long now, Predicate<PacedGauge> wanted) {
    gauges.stream().filter(wanted).forEach(gauge -> read(now, gauge));
  }

  private void read(long now, PacedGauge gauge) {
    attempt(() -> gauge.read(now, (counter, value) -> put(counter, now, value)));
  }

  private void put(Counter counter, long now, long value) {
    Long before = latest.put(counter, value);
    if (counter == Counter.THROTTLED_PERIODS) {
      throttledPeriods = before == null ? 0 : Math.max(0, value - before);
    } else if (counter == Counter.THROTTLED_TIME) {
      if (before != null && value > before) {
        long span = now - throttlingReadAt;
        mark(
            new Mark(
                Mark.Kind.THROTTLED,
                throttlingReadAt,
                span,
                value - before,
                throttledPeriods,
                0,
                ""));
      }
      throttlingReadAt = now;
    }
    for (VitalsLog log : logs) {
      log.gathered.add(counter, now, value);
    }
  }

  private void markPause(Mark pause) {
    if (pause.durationNanos() >= ALERTING_NANOS * Math.max(1, pause.count())) {
      alertUntil = System.nanoTime() + ALERT_NANOS;
    }
    if (pause.kind() == Mark.Kind.GC) {
      if (pause.count() > 1 || pause.startNanos() - lastCollection < LOOK_NANOS) {
        busyUntil = System.nanoTime() + SECOND.toNanos();
      }
      lastCollection = pause.endNanos();
    }
    mark(pause);
  }

  private void mark(Mark mark) {
    for (VitalsLog log : logs) {
      if (log.use != VitalsLog.Use.DUMP) {
        log.gathered.mark(mark);
      }
    }
  }

  private void noteWhatIsMissing(VitalsLog log) {
    if (!jvmProblem.isEmpty()) {
      log.notes.add(jvmProblem);
    }
  }

  /** A process that ends under a capture leaves it with what has been read. */
  private static void attempt(Runnable reading) {
    try {
      reading.run();
    } catch (Unreadable | LinkLostException ended) {
      // The capture says so itself.
    }
  }
}
