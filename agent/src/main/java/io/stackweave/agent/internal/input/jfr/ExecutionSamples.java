package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.internal.definitions.ThreadState;
import java.util.Set;

/**
 * The one event type that carries four things: the JDK's samples of Java code, and async-profiler's
 * CPU samples, wall samples and counts of any other event.
 */
final class ExecutionSamples {
  static final String TYPE = "jdk.ExecutionSample";

  private static final Set<String> OF_CPU_TIME = Set.of("", "cpu", "cpu-clock", "itimer", "ctimer");

  /** What async-profiler means by an interval of 0. */
  private static final long DEFAULT_CPU_NANOS = 10_000_000, DEFAULT_WALL_NANOS = 50_000_000;

  private ExecutionSamples() {}

  /** Such as {@code page-faults}, if async-profiler sampled that; otherwise empty. */
  static String otherEvent(Part part) {
    String event = part.profilerSetting("event");
    return OF_CPU_TIME.contains(event) || event.equals("wall") || !part.has(TYPE) ? "" : event;
  }

  static boolean has(Part part, boolean wall) {
    if (!part.has(TYPE)) {
      return false;
    }
    Sequence events = part.chunk.events(TYPE);
    for (Filter filter = new Filter(part, events, wall); filter.mayPass && events.next(); ) {
      if (filter.passes()) {
        return true;
      }
    }
    return false;
  }

  static void read(Part part, boolean wall, Profile profile) {
    if (has(part, wall)) {
      SampleEvents samples = profile.open(part, TYPE, wall ? null : ThreadState.RUNNABLE);
      Filter filter = new Filter(part, samples.events, wall);
      long period = wall ? wallPeriod(part) : cpuPeriod(part);
      while (samples.next()) {
        if (filter.passes()) {
          samples.addTicks(1, period);
        }
      }
    }
  }

  /** In nanoseconds; 0 if it is not told. */
  static long cpuPeriod(Part part) {
    long interval = part.amount(TYPE, "interval");
    return interval < 0 ? jdkPeriod(part, TYPE) : interval == 0 ? DEFAULT_CPU_NANOS : interval;
  }

  /** The JDK's sampler counts whole milliseconds, whatever it was asked for. */
  static long jdkPeriod(Part part, String type) {
    long asked = part.amount(type, "period");
    return asked <= 0 ? 0 : Math.max(1, asked / 1_000_000) * 1_000_000;
  }

  static long wallPeriod(Part part) {
    long interval = part.amount(TYPE, "wall");
    if (interval < 0 && part.profilerSetting("event").equals("wall")) {
      interval = part.amount(TYPE, "interval");
    }
    return interval == 0 ? DEFAULT_WALL_NANOS : Math.max(0, interval);
  }

  /** Passes the wall samples, or those of CPU time. */
  private static final class Filter {
    final boolean mayPass;
    private final Sequence events;
    private final boolean wall;
    private final int state;

    /** The state of all that are not wall samples, where a chunk can have both; otherwise -1. */
    private final long notWall;

    Filter(Part part, Sequence events, boolean wall) {
      this.events = events;
      this.wall = wall;
      state = events.field("state");
      boolean allWall = part.profilerSetting("event").equals("wall");
      boolean mayMix =
          !allWall
              && (part.amount(TYPE, "wall") >= 0 || part.setting(TYPE, "enabled").isEmpty())
              && !part.has(WallSamples.BATCHED);
      notWall = mayMix ? part.chunk.keyOf("jdk.types.ThreadState", "name", "STATE_DEFAULT") : -1;
      boolean hasNoEvent =
          !part.profilerSetting("version").isEmpty()
              && part.setting(TYPE, "enabled").equals("false");
      mayPass =
          wall ? allWall || notWall >= 0 : !allWall && !hasNoEvent && otherEvent(part).isEmpty();
    }

    boolean passes() {
      return notWall < 0 || (events.number(state) == notWall) != wall;
    }
  }
}
