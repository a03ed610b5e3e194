package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.Waits;
import org.jspecify.annotations.Nullable;

/** A virtual thread that a snapshot found on a carrier. */
final class MountedThread implements SampledThread {
  final long id;
  final SampledThread carrier;
  final ThreadState state;
  @Nullable Thread java;
  Waits waits = Party.NO_WAITS;

  private final String name;
  private final int tid;
  private final Virtual facts;

  MountedThread(
      long id, String name, SampledThread carrier, int tid, ThreadState state, String pinnedBy) {
    this.id = id;
    this.name = name;
    this.carrier = carrier;
    this.tid = tid;
    this.state = state;
    facts = new Virtual(carrier.name(), pinnedBy);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Location toLocation() {
    return facts.toLocation(name, tid, id).withProperties(waits.toProperties());
  }

  /** Its carrier's own entry. What that waits for is the virtual thread's business. */
  SampledThread carrierAlone() {
    return new Entry(carrier.toLocation().withoutProperties());
  }
}
