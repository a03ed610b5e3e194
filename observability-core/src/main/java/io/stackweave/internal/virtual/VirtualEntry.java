package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockGraph;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.walker.stack.Walk;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A virtual thread that a snapshot follows by itself: it is on a carrier, or holds a lock. */
final class VirtualEntry implements DumpThread {
  final long id;

  private final VirtualSnapshot snapshot;
  private final String name;
  private @Nullable JavaThread java;

  /** Null for one that is in the snapshot only if its stack can still be taken. */
  private @Nullable TakenStack taken;

  private boolean retaken;
  private Virtual facts;
  private @Nullable LockWait parkedOnCarrier;

  /** Java's id of the carrier that its stack was taken on. */
  private long carrierId;

  VirtualEntry(
      VirtualSnapshot snapshot,
      long id,
      String name,
      @Nullable TakenStack taken,
      Virtual facts,
      long carrierId) {
    this.snapshot = snapshot;
    this.id = id;
    this.name = name;
    this.taken = taken;
    this.facts = facts;
    this.carrierId = carrierId;
  }

  /** Only its object tells what it is parked on, and a carrier's sample does not lead to that. */
  void is(JavaThread thread) {
    java = thread;
    LockWait wait = taken == null ? null : thread.parked(taken.sample().state());
    parkedOnCarrier = standsStill() ? wait : null;
  }

  void addTo(Collector collector, LockGraph locks) {
    if (taken == null) {
      return;
    }
    Map<String, String> waits = locks.waitsOf(this, taken.inKernel()).toProperties();
    taken
        .sample()
        .addTo(
            collector,
            new FixedLocation(
                location()
                    .withProperties(waits)
                    .withProperties(snapshot.inspection.propertiesOf(id))));
  }

  @Override
  public Owner identity() {
    return Owner.of(location());
  }

  @Override
  public @Nullable LockWait waitInStack() {
    return taken != null && taken.lockWait() != null ? taken.lockWait() : parkedOnCarrier;
  }

  @Override
  public @Nullable LockWait waitNow() {
    long carrier = carrierNow();
    if (java == null) {
      return snapshot.carriers.waitOf(carrier);
    }
    LockWait wait = snapshot.waits.ofUnmounted(java, java.state());
    return wait != null || carrier == 0 ? wait : snapshot.carriers.waitOf(carrier);
  }

  @Override
  public boolean standsStill() {
    return taken != null && taken.isCurrent().getAsBoolean();
  }

  @Override
  public void retake(List<Holding> holdings) {
    retaken = false;
    long carrier = carrierNow();
    if (carrier != 0) {
      snapshot.carriers.ask(
          carrier, holdings, (stack, walk, record) -> takeFrom(carrier, stack, walk, record));
    } else if (java != null) {
      retakeUnmounted(java, holdings);
    }
  }

  @Override
  public boolean held(Holding holding) {
    return retaken && taken != null && taken.held().contains(holding);
  }

  private void takeFrom(long carrier, TakenStack stack, Walk walk, @Nullable SampleRecord record) {
    Virtual found =
        record == null || record.virtualThreadId() != id
            ? null
            : snapshot.factsOf(snapshot.carriers.nameOf(carrier), stack, walk, record);
    if (found != null) {
      taken = stack;
      retaken = true;
      facts = found;
      snapshot.inspection.see(id, CopiedStack.of(walk, record, stack.isCurrent()));
      carrierId = carrier;
      if (java != null) {
        is(java);
      }
    }
  }

  private void retakeUnmounted(JavaThread thread, List<Holding> holdings) {
    ThreadState state = thread.state();
    Set<Holding> held = new HashSet<>();
    Look look = new Look(thread, snapshot.waits);
    Runnable meanwhile =
        () -> {
          look.take();
          // A lock that names a carrier is held by whichever thread is on that now.
          holdings.stream()
              .filter(holding -> holding.owner().ownTid() == 0 && holding.lasts())
              .forEach(held::add);
        };
    Walk walk = snapshot.stacks.walk(thread, state == ThreadState.RUNNABLE, meanwhile);
    if (walk != null && look.state == state) {
      int stack = snapshot.collector.stackOf(walk);
      DeferredSample sample = new DeferredSample(stack, System.nanoTime(), state, look.span, 0);
      taken = TakenStack.unmounted(sample, look.wait, held);
      retaken = true;
      facts = Virtual.PLAIN;
      snapshot.inspection.see(id, snapshot.stacks.copyOf(walk));
      parkedOnCarrier = null;
    }
  }

  /** 0 if it is on none. */
  private long carrierNow() {
    return java == null ? carrierId : java.carrierId();
  }

  private Location location() {
    return facts.toLocation(name, taken == null ? 0 : taken.tid(), id);
  }
}
