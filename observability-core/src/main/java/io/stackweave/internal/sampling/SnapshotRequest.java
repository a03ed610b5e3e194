package io.stackweave.internal.sampling;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.VirtualThreads;
import org.jspecify.annotations.Nullable;

/** What a snapshot has asked of one thread, and learned so far. */
final class SnapshotRequest implements SampledThread {
  final KnownThread thread;
  final @Nullable Thread java;

  /** If not, it is asked only for the sake of the virtual thread that it may carry. */
  final boolean wanted;

  ThreadState state = ThreadState.UNKNOWN;
  long firstCpu = -1;
  long cpu = -1;

  /** Of the newest copy, if the thread slept. */
  @Nullable Sleep sleep;

  /** What it waited for, and in which sleep; in none if it had moved by the time that was read. */
  @Nullable Waits waits;

  @Nullable Sleep waitsIn;

  /** A copy that lacked a register, while the thread is asked for them all. */
  @Nullable SampleRecord incomplete;

  long signalledAt;

  SnapshotRequest(ThreadCatalog.Listed listed, boolean wanted) {
    this.wanted = wanted;
    thread = listed.thread();
    java = listed.java();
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

  /** Reads the state that Java gives the thread now. */
  void readState() {
    state = java == null ? ThreadState.UNKNOWN : VirtualThreads.stateOf(java);
  }

  /** A wait is shown only beside the stack that waited. The locks that it holds always are. */
  @Override
  public Location toLocation() {
    Location location = thread.toLocation(cpu);
    if (waits == null) {
      return location;
    }
    boolean current = waitsIn != null && waitsIn.equals(sleep);
    return location.withProperties(
        (current ? waits : new Waits(null, null, waits.held(), false, "", "", "")).toProperties());
  }
}
