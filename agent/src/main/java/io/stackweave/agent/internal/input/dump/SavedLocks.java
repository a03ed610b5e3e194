package io.stackweave.agent.internal.input.dump;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out from a dump's lines who holds up whom. A lock that two threads claim has no owner. */
final class SavedLocks {
  private static final String INITIALIZER = ".<clinit>";

  private final SavedDump dump;
  private final Map<Lock, List<SavedThread>> claims = new HashMap<>();
  private final Map<String, List<SavedThread>> byName = new HashMap<>();
  private final Map<SavedThread, SavedThread> owners = new HashMap<>();
  private final Map<SavedThread, Set<Lock>> held = new HashMap<>();
  private final Set<SavedThread> deadlocked = new HashSet<>();

  SavedLocks(SavedDump dump, Map<Long, SavedThread> byJavaId) {
    this.dump = dump;
    for (SavedThread thread : dump.threads) {
      byName.computeIfAbsent(thread.name, name -> new ArrayList<>(1)).add(thread);
      claim(thread);
    }
    for (SavedThread thread : dump.threads) {
      Lock lock = thread.awaited;
      SavedThread owner = lock == null ? null : findOwner(thread, lock, byJavaId);
      if (lock != null && owner != null) {
        lock = lock.kind() == Kind.OBJECT ? Locks.as(Kind.SYNCHRONIZER, lock) : lock;
        thread.awaited = lock;
        owners.put(thread, owner);
        held.computeIfAbsent(owner, first -> new LinkedHashSet<>()).add(lock);
      }
    }
    findDeadlocks();
  }

  Waits waitsOf(SavedThread thread) {
    SavedThread owner = owners.get(thread);
    return new Waits(
        thread.awaited,
        owner == null ? thread.namedOwner : new Owner(owner.tid, owner.javaId, owner.name),
        List.copyOf(held.getOrDefault(thread, Set.of())),
        deadlocked.contains(thread),
        thread.kernelState,
        thread.systemCall,
        thread.target);
  }

  boolean lacksOwners() {
    return dump.threads.stream()
        .anyMatch(
            thread ->
                thread.awaited != null
                    && thread.awaited.kind() == Kind.SYNCHRONIZER
                    && !owners.containsKey(thread));
  }

  /** The JDK lists as locked the monitor that a thread gave up in {@code Object.wait}, too. */
  private void claim(SavedThread thread) {
    Lock awaited = thread.awaited;
    Lock givenUp = null;
    if (thread.topMethod().startsWith("java.lang.Object.wait") && !dump.ours) {
      // Compiled code may have lost the object, which is then most likely the innermost.
      givenUp = awaited != null || thread.locked.isEmpty() ? awaited : thread.locked.get(0);
    }
    if (awaited != null && awaited.kind() == Kind.OBJECT && thread.state == ThreadState.BLOCKED) {
      thread.awaited = Locks.as(Kind.MONITOR, awaited);
    }
    Set<Lock> locks = new LinkedHashSet<>(thread.locked);
    for (Frame frame : thread.frames) {
      if (frame.name().endsWith(INITIALIZER)) {
        locks.add(Locks.ofClass(frame.name().replace(INITIALIZER, "")));
      }
    }
    for (Lock lock : locks) {
      if (givenUp == null || !lock.equals(Locks.as(Kind.MONITOR, givenUp))) {
        claims.computeIfAbsent(lock, first -> new ArrayList<>(1)).add(thread);
      }
    }
  }

  private @Nullable SavedThread findOwner(
      SavedThread waiter, Lock lock, Map<Long, SavedThread> byJavaId) {
    Owner named = waiter.namedOwner;
    if (named != null && named.ended()) {
      // A living thread may have its name.
      return null;
    }
    if (named != null && named.javaId() != 0) {
      return byJavaId.get(named.javaId());
    }
    // A park's object is a lock of any class, if some thread owns it.
    boolean parked = lock.kind() == Kind.OBJECT;
    List<SavedThread> claimants =
        claims.getOrDefault(parked ? Locks.as(Kind.SYNCHRONIZER, lock) : lock, List.of());
    if (claimants.size() > 1) {
      // Some JDKs say "locked" of a thread that is still entering.
      claimants = claimants.stream().filter(t -> t.state != ThreadState.BLOCKED).toList();
    }
    String name = named == null ? dump.ownerNames.get(lock.id()) : named.name();
    if (claimants.isEmpty() && name != null) {
      claimants = byName.getOrDefault(name, List.of());
    }
    SavedThread owner = claimants.size() == 1 ? claimants.get(0) : null;
    return lock.kind() == Kind.MONITOR && waiter.equals(owner) ? null : owner;
  }

  /** A cycle in which no wait has a timeout. */
  private void findDeadlocks() {
    Set<SavedThread> seen = new HashSet<>();
    for (SavedThread first : dump.threads) {
      List<SavedThread> chain = new ArrayList<>();
      SavedThread at = first;
      for (; at != null && seen.add(at); at = owners.get(at)) {
        chain.add(at);
      }
      int start = chain.indexOf(at);
      List<SavedThread> cycle = chain.subList(start < 0 ? chain.size() : start, chain.size());
      if (cycle.stream()
          .allMatch(t -> dump.ours ? t.saidToBeDeadlocked : t.state != ThreadState.TIMED_WAITING)) {
        deadlocked.addAll(cycle);
      }
    }
  }
}
