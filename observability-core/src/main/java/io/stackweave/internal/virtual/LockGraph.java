package io.stackweave.internal.virtual;

import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.internal.probe.OwnCalls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Who waits for whom, across virtual and platform threads. */
final class LockGraph {
  private static final int LOOKS = 3;
  private static final long LOOK_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

  private final Set<Party> parties = new LinkedHashSet<>();
  private final Map<Long, Party> byJavaId = new HashMap<>();
  private final Map<Integer, Party> byTid = new HashMap<>();
  private final BiPredicate<Party, Party> holdsMonitorOf;

  /** The test tells whether its first thread now holds the monitor that its second waits for. */
  LockGraph(BiPredicate<Party, Party> holdsMonitorOf) {
    this.holdsMonitorOf = holdsMonitorOf;
  }

  void add(Party party) {
    parties.add(party);
    standsFor(party, party.identity);
  }

  /** What the JVM and the kernel say of a carrier is true of the thread that it carries. */
  void standsFor(Party party, Owner other) {
    if (other.javaId() != 0) {
      byJavaId.put(other.javaId(), party);
    }
    if (other.tid() != 0) {
      byTid.put(other.tid(), party);
    }
  }

  @Nullable Party find(@Nullable Owner owner) {
    return owner == null
        ? null
        : owner.javaId() != 0 ? byJavaId.get(owner.javaId()) : byTid.get(owner.tid());
  }

  /** Notes that an owner's lock is wanted, and returns that owner as the snapshot names it. */
  @Nullable Owner want(Lock lock, @Nullable Owner owner) {
    Party holder = find(owner);
    if (holder == null) {
      return owner;
    }
    holder.held.add(lock);
    return holder.identity;
  }

  /** Links the parties to their owners, and marks the deadlocks. */
  void resolve() {
    for (Party party : parties) {
      if (party.awaited != null && party.equals(find(party.owner)) && !party.deadlocked) {
        // It has taken the lock since its stack was copied.
        party.awaited = null;
        party.owner = null;
      } else if (party.awaited != null) {
        party.owner = want(party.awaited, party.owner);
      }
    }
    List<List<Party>> cycles = cycles();
    Map<Party, Long> cpuTimes = new HashMap<>();
    for (int look = 0; look < LOOKS && !cycles.isEmpty(); look++) {
      LockSupport.parkNanos(LOOK_PAUSE);
      cycles.removeIf(cycle -> !cycle.stream().allMatch(party -> stillWaits(party, cpuTimes)));
    }
    cycles.forEach(cycle -> cycle.forEach(party -> party.deadlocked = true));
  }

  /** Those that are not yet known as deadlocks. */
  private List<List<Party>> cycles() {
    List<List<Party>> cycles = new ArrayList<>();
    Set<Party> seen = new HashSet<>();
    for (Party first : parties) {
      List<Party> chain = new ArrayList<>();
      Party at = first;
      for (; at != null && seen.add(at); at = find(at.owner)) {
        chain.add(at);
      }
      int start = chain.indexOf(at);
      if (start >= 0 && !chain.get(start).deadlocked) {
        cycles.add(chain.subList(start, chain.size()));
      }
    }
    return cycles;
  }

  /** The links of a cycle were read one after another, so they may never have held at once. */
  private boolean stillWaits(Party party, Map<Party, Long> cpuTimes) {
    Party owner = find(party.owner);
    Lock lock = party.awaited;
    if (lock == null || owner == null) {
      return false;
    }
    if (lock.kind() == Kind.PTHREAD_MUTEX) {
      long cpu = OwnCalls.threadCpuTime(party.identity.tid());
      return cpuTimes.computeIfAbsent(party, first -> cpu) == cpu;
    }
    if (party.java == null || owner.java == null) {
      return false;
    }
    if (lock.kind() == Kind.MONITOR) {
      return party.java.getState() == Thread.State.BLOCKED && holdsMonitorOf.test(owner, party);
    }
    Object blocker = LockSupport.getBlocker(party.java);
    return party.java.getState() == Thread.State.WAITING
        && blocker != null
        && ThreadLocks.describe(lock.kind(), blocker).equals(lock)
        && owner.java.equals(ThreadLocks.ownerOf(blocker));
  }
}
