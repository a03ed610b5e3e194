package io.stackweave.internal.sampling.lock;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the polls need of the capture that runs them. */
public interface LockSampling {
  /** A thread that is alive, and its Java object if it has one. */
  record Listed(PolledThread thread, @Nullable JavaThread java) {}

  ProbeCalls probe();

  /** The probe's number for the capture. */
  int channel();

  /** Null if only native frames are shown. */
  @Nullable HotSpot vm();

  /** That of the current period. */
  Collector collector();

  List<Listed> listThreads();

  /** Delivers the stacks that have been taken. */
  void drainAll();

  /** The result is valid until the next walk. */
  Walk walk(SampleRecord record);

  void collect(PolledThread thread, Walk walk, SampleRecord record, ThreadState state);
}
