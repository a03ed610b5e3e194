package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;

/** A thread in the probe's table. It has one object for as long as it is one Java thread. */
public interface PolledThread extends SampledThread {
  int tid();

  /** 0 for a native thread. */
  long javaId();

  /** Whether it is one of Stackweave's own threads. */
  boolean isOurs();

  boolean isTakenBy(ThreadFilter filter);
}
