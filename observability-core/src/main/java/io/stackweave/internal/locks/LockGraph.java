package io.stackweave.internal.locks;

import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Kind;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Who waits for whom in one dump. Threads are copied one after another, and a busy lock changes
 * hands meanwhile. So a lock gets a holder only when that thread's stack is known to have been
 * taken while it held the lock: the thread has not run since, or its stack is taken again together
 * with the word that names it as the owner.
 *
 * <p>Call {@link #findHolders} until it returns false, each time after the stacks that it asked for
 * have come. Then call {@link #finish}.
 */
public final class LockGraph {
  private static final int ROUNDS = 12;
  private static final long LONGEST_SEARCH = TimeUnit.SECONDS.toNanos(2);
  private static final int MOST_MOVES = 5;
  private static final int LOOKS = 3;
  private static final long LOOK_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

  private final Owners owners;
  private final Map<Object, WaitedLock> locks = new LinkedHashMap<>();
  private final Map<DumpThread, WaitedLock> awaited = new LinkedHashMap<>();
  private final Map<DumpThread, List<Claim>> asked = new LinkedHashMap<>();
  private final Map<DumpThread, List<Lock>> held = new HashMap<>();
  private final Set<DumpThread> deadlocked = new HashSet<>();
  private final long deadline = System.nanoTime() + LONGEST_SEARCH;
  private int rounds;
  private long newestEpoch = Long.MIN_VALUE;
  private boolean cutShort;

  /** Finds the threads that locks name. */
  public interface Owners {
    /** Null if the thread has ended, or cannot be told. It need not be among the graph's first. */
    @Nullable DumpThread find(Holding holding);
  }

  private record Claim(WaitedLock lock, Holding holding) {}

  public LockGraph(Collection<? extends DumpThread> threads, Owners owners) {
    this.owners = owners;
    threads.forEach(this::link);
  }

  /** Returns whether it wants another round. */
  public boolean findHolders() {
    takeAnswers();
    followMoves();
    boolean last = ++rounds > ROUNDS;
    boolean lacking = false;
    Map<DumpThread, List<Claim>> toAsk = new LinkedHashMap<>();
    for (WaitedLock lock : List.copyOf(locks.values())) {
      if (lock.holder == null && lock.isWanted()) {
        if (System.nanoTime() - deadline > 0) {
          cutShort = rounds == 1;
          return false;
        }
        findHolder(lock, toAsk);
        lacking |= lock.holder == null;
      }
    }
    if (!last) {
      retake(toAsk);
    }
    return lacking && !last;
  }

  /** Marks the deadlocks, and breaks the cycles that never were. */
  public void finish(Consumer<String> notes) {
    takeAnswers();
    List.copyOf(awaited.keySet()).forEach(this::link);
    confirmCycles();
    for (WaitedLock lock : locks.values()) {
      if (lock.latest instanceof LockWait.Movable movable) {
        newestEpoch = Math.max(newestEpoch, movable.epoch());
      }
    }
    for (WaitedLock lock : locks.values()) {
      LockWait wait =
          lock.waiters.values().stream().filter(LockWait::isForLock).findFirst().orElse(null);
      if (lock.holder != null && wait != null) {
        held.computeIfAbsent(lock.holder, holder -> new ArrayList<>())
            .add(lock.named(wait.lock().kind(), newestEpoch));
      }
    }
    if (cutShort) {
      notes.accept(
          "Threads wait for so many locks that the search for their holders was cut short. Some"
              + " waits name no holder, and a deadlock may be missed. Ask for fewer threads by"
              + " name.");
    }
  }

  /** After {@link #finish}: a thread's locks, added to what the kernel tells of it. */
  public Waits waitsOf(DumpThread thread, Waits inKernel) {
    WaitedLock lock = awaited.get(thread);
    LockWait wait = lock == null ? null : lock.waiters.get(thread);
    DumpThread holder = holderAhead(thread);
    return new Waits(
        lock == null || wait == null ? null : lock.named(wait.lock().kind(), newestEpoch),
        holder == null ? null : holder.identity(),
        held.getOrDefault(thread, List.of()),
        deadlocked.contains(thread),
        inKernel.kernelState(),
        inKernel.systemCall(),
        inKernel.target());
  }

  /** Enters a thread at the lock that its stack waits for. */
  private void link(DumpThread thread) {
    LockWait wait = thread.waitInStack();
    WaitedLock before = awaited.get(thread);
    if (before != null && Objects.equals(before.waiters.get(thread), wait)) {
      return;
    }
    if (before != null) {
      before.waiters.remove(thread);
      awaited.remove(thread);
    }
    if (wait != null) {
      WaitedLock lock = locks.computeIfAbsent(wait.key(), key -> new WaitedLock(wait));
      lock.waiters.put(thread, wait);
      awaited.put(thread, lock);
    }
  }

  private void findHolder(WaitedLock lock, Map<DumpThread, List<Claim>> toAsk) {
    Owner ended = lock.latest.endedOwner();
    if (ended != null) {
      lock.holder = new DumpThread.Unlisted(ended);
      return;
    }
    LockOwner owner = lock.latest.owner();
    Holding holding = owner == null ? null : new Holding(lock.latest, owner);
    DumpThread thread = holding == null ? null : owners.find(holding);
    if (holding == null || thread == null) {
      return;
    }
    link(thread);
    if (thread.standsStill() && !isStillEntering(thread, lock)) {
      lock.holder = thread;
    } else {
      toAsk.computeIfAbsent(thread, first -> new ArrayList<>()).add(new Claim(lock, holding));
    }
  }

  /** What was proved of a thread's old stack has to be proved of its new one. */
  private void retake(Map<DumpThread, List<Claim>> toAsk) {
    for (WaitedLock lock : locks.values()) {
      List<Claim> claims = lock.holder == null ? null : toAsk.get(lock.holder);
      if (claims != null) {
        LockOwner owner = lock.latest.owner();
        Holding holding = owner == null ? null : new Holding(lock.latest, owner);
        if (holding != null && Objects.equals(owners.find(holding), lock.holder)) {
          claims.add(0, new Claim(lock, holding));
        }
        lock.holder = null;
      }
    }
    asked.putAll(toAsk);
    toAsk.forEach((thread, claims) -> thread.retake(claims.stream().map(Claim::holding).toList()));
  }

  private void takeAnswers() {
    asked.forEach(
        (thread, claims) -> {
          link(thread);
          for (Claim claim : claims) {
            if (thread.held(claim.holding()) && !isStillEntering(thread, claim.lock())) {
              claim.lock().holder = thread;
            }
          }
        });
    asked.clear();
  }

  /** A monitor names its new owner a moment before that thread has left the code that waits. */
  private boolean isStillEntering(DumpThread thread, WaitedLock lock) {
    LockWait own = lock.waiters.get(thread);
    return own != null && own.lock().kind() == Kind.MONITOR;
  }

  /** Once a whole pass finds every lock where it was, all the addresses are of one moment. */
  private void followMoves() {
    boolean moved = true;
    for (int pass = 0; moved && pass < MOST_MOVES; pass++) {
      moved = false;
      List<WaitedLock> all = List.copyOf(locks.values());
      locks.clear();
      for (WaitedLock lock : all) {
        Object key = lock.latest.key();
        lock.follow();
        moved |= !key.equals(lock.latest.key());
        locks.merge(lock.latest.key(), lock, this::merge);
      }
    }
  }

  private WaitedLock merge(WaitedLock kept, WaitedLock same) {
    kept.waiters.putAll(same.waiters);
    same.waiters.keySet().forEach(waiter -> awaited.put(waiter, kept));
    kept.holder = kept.holder != null ? kept.holder : same.holder;
    return kept;
  }

  /** The holder of the lock that a thread waits for. */
  private @Nullable DumpThread holderAhead(DumpThread thread) {
    WaitedLock lock = awaited.get(thread);
    LockWait wait = lock == null ? null : lock.waiters.get(thread);
    return lock != null && wait != null && wait.isForLock() ? lock.holder : null;
  }

  /** The links of a cycle were read one after another, so they may never have held at once. */
  private void confirmCycles() {
    List<List<DumpThread>> cycles = cycles();
    for (int look = 0; look < LOOKS && !cycles.isEmpty(); look++) {
      LockSupport.parkNanos(LOOK_PAUSE);
      cycles.removeIf(this::breaks);
    }
    for (List<DumpThread> cycle : cycles) {
      if (cycle.stream().map(DumpThread::waitInStack).noneMatch(w -> w == null || w.isTimed())) {
        deadlocked.addAll(cycle);
      }
    }
  }

  /** Takes out a link that no longer holds, and returns whether there was one. */
  private boolean breaks(List<DumpThread> cycle) {
    for (DumpThread thread : cycle) {
      WaitedLock lock = Objects.requireNonNull(awaited.get(thread));
      LockWait now = thread.waitNow();
      boolean sameLock =
          now != null
              && now.isForLock()
              && (now instanceof LockWait.Movable
                  ? now.lock().className().equals(lock.latest.lock().className())
                  : now.key().equals(lock.latest.key()));
      if (now == null || !sameLock || !Objects.equals(ownerNow(now), lock.holder)) {
        lock.holder = null;
        return true;
      }
    }
    return false;
  }

  private @Nullable DumpThread ownerNow(LockWait seen) {
    LockWait wait = seen;
    for (int move = 0; wait != null && move < MOST_MOVES; move++) {
      LockOwner owner = wait.owner();
      if (owner != null) {
        return owners.find(new Holding(wait, owner));
      }
      wait = wait instanceof LockWait.Movable movable ? movable.readAgain() : null;
    }
    return null;
  }

  private List<List<DumpThread>> cycles() {
    List<List<DumpThread>> cycles = new ArrayList<>();
    Set<DumpThread> seen = new HashSet<>();
    for (DumpThread first : awaited.keySet()) {
      List<DumpThread> chain = new ArrayList<>();
      DumpThread at = first;
      for (; at != null && seen.add(at); at = holderAhead(at)) {
        chain.add(at);
      }
      int start = chain.indexOf(at);
      if (start >= 0) {
        cycles.add(chain.subList(start, chain.size()));
      }
    }
    return cycles;
  }
}
