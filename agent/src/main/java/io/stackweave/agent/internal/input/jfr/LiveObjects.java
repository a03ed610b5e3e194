package io.stackweave.agent.internal.input.jfr;

import io.stackweave.internal.definitions.ThreadState;

/** Those of async-profiler's allocation samples that were not collected. Each has its own size. */
final class LiveObjects implements EventReader {
  private static final String TYPE = "profiler.LiveObject";

  /** What async-profiler means by an interval of 0. */
  private static final long DEFAULT_BYTES = 524_287;

  private static final int MOST_FOLLOWED = 1024;

  @Override
  public boolean isIn(Part part) {
    return part.has(TYPE);
  }

  @Override
  public void read(Part part, Profile profile) {
    long told = part.amount(Allocations.IN_NEW_TLAB, "alloc");
    long interval = told == 0 ? DEFAULT_BYTES : Math.max(0, told);
    SampleEvents samples = profile.open(part, TYPE, ThreadState.RUNNABLE);
    int size = samples.events.field("allocationSize");
    while (samples.next()) {
      samples.addSampled(samples.events.number(size), interval);
    }
    profile.note(
        "async-profiler follows at most "
            + MOST_FOLLOWED
            + " objects, so a larger leak shows too small, and objects that the collector has not"
            + " reached count as live.");
  }
}
