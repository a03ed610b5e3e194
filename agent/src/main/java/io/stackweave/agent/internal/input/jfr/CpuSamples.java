package io.stackweave.agent.internal.input.jfr;

import io.stackweave.agent.internal.input.jfr.parser.Sequence;
import io.stackweave.internal.definitions.ThreadState;

/** CPU time. JDK 25's own event covers native code too, so the older one beside it is not read. */
final class CpuSamples implements EventReader {
  private static final String CPU_TIME = "jdk.CPUTimeSample";

  @Override
  public boolean isIn(Part part) {
    return part.has(CPU_TIME) || ExecutionSamples.has(part, false);
  }

  @Override
  public void read(Part part, Profile profile) {
    if (part.has(CPU_TIME)) {
      readCpuTime(part, profile);
      return;
    }
    ExecutionSamples.read(part, false, profile);
    if (part.has(ExecutionSamples.TYPE) && part.amount(ExecutionSamples.TYPE, "period") > 0) {
      profile.note(
          "The JDK's execution samples leave out native code, and take only a few threads each"
              + " period.");
    }
  }

  /** A sample that was taken late has a multiple of the period. */
  private static void readCpuTime(Part part, Profile profile) {
    SampleEvents samples = profile.open(part, CPU_TIME, ThreadState.RUNNABLE);
    int period = samples.events.field("samplingPeriod");
    long shortest = Long.MAX_VALUE;
    while (samples.next()) {
      long nanos = Math.max(0, samples.events.nanos(period));
      samples.addTicks(1, nanos);
      shortest = Math.min(shortest, nanos);
    }
    for (Sequence lost = part.chunk.events("jdk.CPUTimeSamplesLost"); lost.next(); ) {
      profile.loseTicks(lost.number("lostSamples"), shortest);
    }
  }
}
