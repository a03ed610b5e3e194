package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Values;
import java.util.List;

/**
 * async-profiler's wall samples, or the nearest that the JDK has: threads in Java or native code.
 */
final class WallSamples implements EventReader {
  static final String BATCHED = "profiler.WallClockSample";

  private static final String IN_NATIVE = "jdk.NativeMethodSample";

  /** The JDK's samples are no wall samples, and are not added to real ones. */
  private boolean hasReal;

  @Override
  public boolean isIn(Part part) {
    return part.has(IN_NATIVE) || hasReal(part);
  }

  @Override
  public void survey(List<Part> parts) {
    hasReal = parts.stream().anyMatch(WallSamples::hasReal);
  }

  @Override
  public void read(Part part, Profile profile) {
    if (hasReal) {
      read(part, BATCHED, ExecutionSamples.wallPeriod(part), profile);
      ExecutionSamples.read(part, true, profile);
    } else if (part.profilerSetting("version").isEmpty()) {
      for (String type : List.of(ExecutionSamples.TYPE, IN_NATIVE)) {
        read(part, type, ExecutionSamples.jdkPeriod(part, type), profile);
      }
      profile.note("The JDK samples only a few threads each period, and none that waits in Java.");
    }
  }

  private static boolean hasReal(Part part) {
    return part.has(BATCHED) || ExecutionSamples.has(part, true);
  }

  private static void read(Part part, String type, long period, Profile profile) {
    SampleEvents samples = profile.open(part, type, null);
    int ticks = samples.events.field("samples");
    while (samples.next()) {
      samples.addTicks(ticks == Values.ABSENT ? 1 : samples.events.number(ticks), period);
    }
  }
}
