package io.stackweave.internal.sampling.snapshot;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockGraph;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.sampling.KnownThread;
import io.stackweave.internal.sampling.ThreadCatalog;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.values.Inspection;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.virtual.TakenStack;
import io.stackweave.internal.walker.stack.Walk;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A kernel thread of a snapshot. */
final class SnapshotThread implements DumpThread, SampledThread {
  final KnownThread thread;
  final @Nullable JavaThread java;

  /** If not, it is asked at most for the sake of the virtual thread that it may carry. */
  final boolean wanted;

  private final StackRequests requests;
  private final Inspection inspection;

  /** Null until it has answered, and if its stack is a virtual thread's. */
  private @Nullable TakenStack taken;

  private boolean retaken;
  private long cpu = -1;
  private Waits waits = Waits.NONE;
  private Map<String, String> inspected = Map.of();

  SnapshotThread(
      ThreadCatalog.Listed listed, boolean wanted, StackRequests requests, Inspection inspection) {
    this.inspection = inspection;
    thread = listed.thread();
    java = listed.java();
    this.wanted = wanted;
    this.requests = requests;
  }

  /** Notes the CPU time that goes with a stack. */
  void timeAt(TakenStack stack) {
    cpu = stack.cpuNanos();
  }

  void keep(TakenStack stack, Walk walk, @Nullable SampleRecord record) {
    taken = stack;
    inspection.see(thread.javaId, CopiedStack.of(walk, record, stack.isCurrent()));
  }

  boolean hasStack() {
    return taken != null;
  }

  void addTo(Collector collector, LockGraph locks) {
    if (taken != null) {
      waits = locks.waitsOf(this, taken.inKernel());
      inspected = inspection.propertiesOf(thread.javaId);
      taken.sample().addTo(collector, this);
    }
  }

  ThreadState stateNow() {
    return java == null ? ThreadState.UNKNOWN : java.state();
  }

  @Override
  public Owner identity() {
    return new Owner(thread.tid, thread.javaId, name());
  }

  @Override
  public @Nullable LockWait waitInStack() {
    return taken == null ? null : taken.lockWait();
  }

  @Override
  public @Nullable LockWait waitNow() {
    return requests.waitNow(this);
  }

  @Override
  public boolean standsStill() {
    return taken == null || taken.isCurrent().getAsBoolean();
  }

  @Override
  public void retake(List<Holding> holdings) {
    retaken = false;
    requests.ask(
        this,
        holdings,
        (stack, walk, record) -> {
          if (record != null) {
            timeAt(stack);
            keep(stack, walk, record);
            retaken = true;
          }
        });
  }

  @Override
  public boolean held(Holding holding) {
    return retaken && taken != null && taken.held().contains(holding);
  }

  @Override
  public int slot() {
    return thread.slot;
  }

  @Override
  public int serial() {
    return thread.serial;
  }

  @Override
  public String name() {
    return thread.name();
  }

  @Override
  public Location toLocation() {
    return thread.toLocation(cpu).withProperties(waits.toProperties()).withProperties(inspected);
  }
}
