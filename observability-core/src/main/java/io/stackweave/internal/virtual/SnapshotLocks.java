package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.virtual.Census.Crowd;
import io.stackweave.internal.virtual.VirtualSnapshot.Platform;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Completes a snapshot's locks with those that virtual threads hold or wait for. */
final class SnapshotLocks {
  private static final long MONITOR_TIME = TimeUnit.SECONDS.toNanos(2);
  private static final int SEARCHES = 4;

  private final Census census;
  private final Collector collector;
  private final LockGraph graph;
  private final PinnedMonitors pinned;
  private final long deadline = System.nanoTime() + MONITOR_TIME;
  private final MonitorSearch monitors;
  private final Map<SampledThread, Party> platform = new LinkedHashMap<>();
  private final Map<MountedThread, Party> mounted = new LinkedHashMap<>();
  private final Map<Crowd, Party> crowds = new HashMap<>();
  private final Map<Long, Party> holders = new HashMap<>();
  private final Set<Long> owners = new HashSet<>();

  SnapshotLocks(Census census, Collector collector, @Nullable HotSpot vm, int limit) {
    pinned = new PinnedMonitors(vm);
    graph = new LockGraph(ThreadLocks.showsMonitors() ? MonitorSearch::holdsUp : pinned::holdsUp);
    this.census = census;
    this.collector = collector;
    monitors = new MonitorSearch(this::inTime, limit);
  }

  /** Tells the platform and the mounted threads their waits. The others' are asked for after it. */
  void find(List<Platform> platformThreads, Collection<MountedThread> mountedThreads) {
    addThreadsOnStacks(platformThreads, mountedThreads);
    if (ThreadLocks.showsMonitors()) {
      findMonitors();
    } else {
      findMonitorsWithoutTheJdk();
    }
    platform.values().forEach(this::findOwnerOfPlatformWait);
    mounted.forEach(this::findWaitOfMounted);
    List<Crowd> all = census.byStack().stream().flatMap(List::stream).toList();
    for (Crowd crowd : all) {
      Party alike = new Party(new Owner(0, 0, ""), null, Party.NO_WAITS);
      waitFor(alike, crowd.lock, crowd.blocker);
      crowds.put(crowd, alike);
    }
    all.forEach(this::addHolders);
    for (Party alike : crowds.values()) {
      alike.owner = alike.awaited == null ? null : graph.want(alike.awaited, alike.owner);
    }
    graph.resolve();
    platform.forEach((row, party) -> collector.describe(row, party.toWaits().toProperties()));
    mounted.forEach((thread, party) -> thread.waits = party.toWaits());
  }

  Waits waitsOf(Crowd crowd) {
    Party alike = crowds.get(crowd);
    return alike == null ? Party.NO_WAITS : alike.toWaits();
  }

  /** The waits of an unmounted thread that holds a lock which another wants; otherwise null. */
  @Nullable Waits waitsOfHolder(Thread thread) {
    Party holder = holders.isEmpty() ? null : holders.get(thread.getId());
    return holder == null ? null : holder.toWaits();
  }

  private void addThreadsOnStacks(
      List<Platform> platformThreads, Collection<MountedThread> mountedThreads) {
    Set<SampledThread> carriers = new HashSet<>();
    for (MountedThread thread : mountedThreads) {
      Location carrier = thread.carrier.toLocation();
      Party party = new Party(Owner.of(thread.toLocation()), thread.java, Waits.of(carrier));
      if (party.awaited != null && party.awaited.kind() == Kind.OBJECT) {
        // The JVM says of every carrier that it waits for its virtual thread.
        party.awaited = null;
      }
      graph.add(party);
      graph.standsFor(party, Owner.of(carrier));
      mounted.put(thread, party);
      carriers.add(thread.carrier);
    }
    for (Platform thread : platformThreads) {
      if (!carriers.contains(thread.row())) {
        Location location = thread.row().toLocation();
        Party party = new Party(Owner.of(location), thread.java(), Waits.of(location));
        graph.add(party);
        platform.put(thread.row(), party);
      }
    }
  }

  private void findMonitorsWithoutTheJdk() {
    boolean hidden = census.anyBlocked();
    for (Map.Entry<MountedThread, Party> thread : mounted.entrySet()) {
      if (thread.getKey().state == ThreadState.BLOCKED && !pinned.describe(thread.getValue())) {
        Thread java = thread.getKey().java;
        hidden |= java != null && java.getState() == Thread.State.BLOCKED;
      }
    }
    if (hidden) {
      collector.note(
          "This JDK does not tell which monitor some virtual threads wait for, so those waits name"
              + " no holder, and a deadlock among them is not found. JDK 25 tells it.");
    }
  }

  /** The holders come first: they move on, and the waiters do not. */
  private void findMonitors() {
    platform.values().forEach(SnapshotLocks::findHiddenMonitorWait);
    if (census.anyBlocked()
        || mounted.keySet().stream().anyMatch(thread -> thread.state == ThreadState.BLOCKED)
        || platform.values().stream().anyMatch(SnapshotLocks::lacksMonitorOwner)) {
      mounted.values().forEach(this::askForMonitors);
      census.byStack().forEach(monitors::askThoseOfOneStack);
      platform.values().forEach(this::askForMonitors);
    }
    int unasked = census.findMonitors(this::inTime);
    for (int search = 0; search < SEARCHES && (search == 0 || lacksHolders()); search++) {
      census.recountUnblocked(monitors::ask);
    }
    if (unasked > 0 || !monitors.isComplete()) {
      collector.note(
          "So many virtual threads use monitors that the search for them was cut short. Some waits"
              + " name no monitor or no holder, and a deadlock may be missed. Ask for fewer threads"
              + " by name.");
    }
  }

  /** The JVM's ThreadInfo has no wait for a monitor whose owner is on no carrier. */
  private static void findHiddenMonitorWait(Party party) {
    Thread java = party.java;
    if (party.awaited == null && java != null && java.getState() == Thread.State.BLOCKED) {
      Object monitor = ThreadLocks.awaitedBy(java);
      if (monitor != null && java.getState() == Thread.State.BLOCKED) {
        party.awaited = ThreadLocks.describe(Kind.MONITOR, monitor);
      }
    }
  }

  /** If one does, it may be passing from one thread to the next, so this waits a moment. */
  private boolean lacksHolders() {
    boolean lacks = census.wantedMonitors().anyMatch(lock -> monitors.holderOf(lock) == null);
    if (lacks) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    return lacks;
  }

  private void askForMonitors(Party party) {
    if (party.java != null) {
      monitors.ask(party.java);
    }
  }

  private static boolean lacksMonitorOwner(Party party) {
    return party.awaited != null && party.awaited.kind() == Kind.MONITOR && party.owner == null;
  }

  private void findOwnerOfPlatformWait(Party party) {
    if (party.awaited != null && lacksMonitorOwner(party)) {
      waitFor(party, party.awaited, null);
    } else if (party.owner != null && graph.find(party.owner) == null) {
      owners.add(party.owner.javaId());
    }
  }

  private void findWaitOfMounted(MountedThread thread, Party party) {
    Thread java = thread.java;
    if (java == null
        || party.awaited != null
        || thread.state == ThreadState.RUNNABLE
        || VirtualThreads.carrierOf(java) == null) {
      return;
    }
    boolean blocked = thread.state == ThreadState.BLOCKED;
    Object awaited = blocked ? ThreadLocks.awaitedBy(java) : LockSupport.getBlocker(java);
    if (awaited != null && blocked == (java.getState() == Thread.State.BLOCKED)) {
      waitFor(party, ThreadLocks.describe(blocked ? Kind.MONITOR : Kind.OBJECT, awaited), awaited);
    }
  }

  private void waitFor(Party party, @Nullable Lock lock, @Nullable Object blocker) {
    if (lock == null) {
      return;
    }
    boolean monitor = lock.kind() == Kind.MONITOR;
    Thread owner = monitor ? monitors.holderOf(lock) : ThreadLocks.ownerOf(blocker);
    party.awaited =
        monitor || owner == null ? lock : new Lock(Kind.SYNCHRONIZER, lock.id(), lock.className());
    if (owner != null) {
      party.owner = identityOf(owner);
      owners.add(owner.getId());
    }
  }

  private void addHolders(Crowd crowd) {
    for (Thread thread : owners.isEmpty() ? List.<Thread>of() : crowd.members) {
      if (owners.contains(thread.getId())) {
        Party holder = new Party(identityOf(thread), thread, waitsOf(crowd));
        holders.put(thread.getId(), holder);
        graph.add(holder);
      }
    }
  }

  private static Owner identityOf(Thread thread) {
    boolean unnamed = thread.getName().isEmpty() && VirtualThreads.isVirtual(thread);
    return new Owner(0, thread.getId(), unnamed ? Virtual.UNNAMED : thread.getName());
  }

  private boolean inTime() {
    return System.nanoTime() - deadline < 0;
  }
}
