package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.definitions.Waits.Owner;
import io.stackweave.walker.ProcessMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Finds out, right after a snapshot and with no safepoint, what its threads wait for. */
public final class WaitInspector {
  private static final int MOST_LATER_LOOKS = 5;

  private final Inspected process;
  private final PthreadMutexes mutexes;

  /** For this process. */
  public WaitInspector(ProcessMemory memory) {
    this(new OwnProcess(memory));
  }

  public WaitInspector(Inspected process) {
    this.process = process;
    mutexes = new PthreadMutexes(process);
  }

  /**
   * Returns the same threads, in order, with their {@link Waits}.
   *
   * @param callsByTid the calls of the threads that are blocked in the kernel
   */
  public List<Location> inspect(List<Location> threads, Map<Integer, SystemCall> callsByTid) {
    Map<Location, LockWait> waits = lockWaits(threads, callsByTid);
    OwnerChains chains = new OwnerChains(threads, waits);
    Set<Location> deadlocked = OwnerChains.identitySet();
    for (List<Location> cycle : chains.cycles()) {
      if (isDeadlock(cycle, waits)) {
        deadlocked.addAll(cycle);
      } else if (cycle.size() == 1) {
        // The thread has taken the lock since its call was read.
        waits.remove(cycle.get(0));
      }
    }

    Map<Integer, Set<Lock>> heldByTid = new HashMap<>();
    for (Location thread : threads) {
      LockWait wait = waits.get(thread);
      Location owner = chains.ownerOf(thread);
      if (wait != null && owner != null) {
        heldByTid.computeIfAbsent(owner.tid(), tid -> new LinkedHashSet<>()).add(wait.lock());
      }
    }

    CallTargets targets = new CallTargets(process.memory(), process.files());
    List<Location> inspected = new ArrayList<>(threads.size());
    for (Location thread : threads) {
      LockWait wait = waits.get(thread);
      Location listedOwner = chains.ownerOf(thread);
      SystemCall call = callsByTid.get(thread.tid());
      Waits found =
          new Waits(
              wait == null ? null : wait.lock(),
              wait == null ? null : listedOwner == null ? wait.owner() : Owner.of(listedOwner),
              List.copyOf(heldByTid.getOrDefault(thread.tid(), Set.of())),
              deadlocked.contains(thread),
              call == null ? "" : kernelState(thread, call),
              call == null ? "" : call.name(),
              call == null ? "" : targets.describe(call));
      inspected.add(thread.withProperties(found.toProperties()));
    }
    return inspected;
  }

  private Map<Location, LockWait> lockWaits(
      List<Location> threads, Map<Integer, SystemCall> callsByTid) {
    Map<Location, LockWait> waits = process.javaWaits(threads);
    Map<Integer, Owner> owners = new HashMap<>();
    for (Location thread : threads) {
      SystemCall call = callsByTid.get(thread.tid());
      if (call != null && !waits.containsKey(thread)) {
        mutexes.awaitedIn(call, owners).ifPresent(wait -> waits.put(thread, wait));
      }
    }
    return waits;
  }

  /**
   * The links of a cycle were read one after another, so they may never have held at once. They did
   * if a second look, begun after the first has ended, finds each thread in the same wait. From
   * outside a Java lock is known by its address, so if that alone has changed, the second look
   * counts as a first.
   */
  private boolean isDeadlock(List<Location> cycle, Map<Location, LockWait> waits) {
    Map<Location, LockWait> earlier = waits;
    for (int look = 0; look < MOST_LATER_LOOKS && couldLast(cycle, earlier); look++) {
      Map<Location, LockWait> later = lookAgain(cycle);
      boolean moved = false;
      for (Location thread : cycle) {
        LockWait before = Objects.requireNonNull(earlier.get(thread));
        LockWait now = later.get(thread);
        if (!before.equals(now)) {
          if (now == null || !before.mayHaveMovedTo(now)) {
            return false;
          }
          moved = true;
        }
      }
      if (!moved) {
        return true;
      }
      earlier = later;
    }
    return false;
  }

  /** A lock that is twice in a cycle has had two owners, so it changes hands. */
  private static boolean couldLast(List<Location> cycle, Map<Location, LockWait> waits) {
    Set<Lock> locks = new HashSet<>();
    for (Location thread : cycle) {
      LockWait wait = Objects.requireNonNull(waits.get(thread));
      if (wait.timed() || !locks.add(wait.lock())) {
        return false;
      }
    }
    return true;
  }

  private Map<Location, LockWait> lookAgain(List<Location> cycle) {
    Map<Integer, SystemCall> calls = new HashMap<>();
    for (Location thread : cycle) {
      process.systemCall(thread.tid()).ifPresent(call -> calls.put(thread.tid(), call));
    }
    return lockWaits(cycle, calls);
  }

  private String kernelState(Location thread, SystemCall call) {
    return CallTable.onlySleeps(call) ? "sleeping" : process.files().blockedState(thread.tid());
  }
}
