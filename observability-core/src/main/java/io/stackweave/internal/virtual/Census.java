package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Waits.Kind;
import io.stackweave.internal.definitions.Waits.Lock;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.internal.walker.Walk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts a snapshot's unmounted threads into crowds, and keeps no more of each than a reference. */
final class Census {
  private static final int ATTEMPTS = 3;

  /** Threads with one stack and state, which wait for one thing. */
  static final class Crowd {
    final int stack;
    final ThreadState state;

    /** Its id is 0 if they wait for different objects of one class. */
    final @Nullable Lock lock;

    /** The object that they are all parked on. */
    final @Nullable Object blocker;

    final List<Thread> members = new ArrayList<>();

    private Crowd(Key key, @Nullable Object blocker) {
      stack = key.stack();
      state = key.state();
      lock = key.lock();
      this.blocker = blocker;
    }
  }

  private record Key(int stack, ThreadState state, @Nullable Lock lock) {}

  private final UnmountedStacks stacks;
  private final Collector collector;
  private final int limit;
  private final Map<Key, Crowd> crowds = new LinkedHashMap<>();

  /** The crowds whose monitors only the JVM knows. */
  private final Map<Key, Crowd> atMonitors = new LinkedHashMap<>();

  private final IdentityHashMap<Thread, SpanLink> spans = new IdentityHashMap<>();

  /** The limit is how many locks are told apart, and how many spans are kept. */
  Census(UnmountedStacks stacks, Collector collector, int limit) {
    this.stacks = stacks;
    this.collector = collector;
    this.limit = limit;
  }

  /** A thread that has ended meanwhile is not counted. */
  void count(Thread thread) {
    for (int attempt = 1; ; attempt++) {
      ThreadState state = VirtualThreads.stateOf(thread);
      Object blocker = state == ThreadState.RUNNABLE ? null : LockSupport.getBlocker(thread);
      SpanLink span = SpanTable.of(thread.getId());
      boolean last = attempt == ATTEMPTS;
      Walk walk =
          state == ThreadState.UNKNOWN ? null : stacks.walk(thread, state == ThreadState.RUNNABLE);
      if (walk == null && last && state != ThreadState.UNKNOWN) {
        // It has got onto a carrier since the carriers were sampled.
        walk = stacks.askJdk(thread, false);
      }
      if (walk != null && (last || VirtualThreads.stateOf(thread) == state)) {
        add(thread, walk, state, blocker);
        if (span != null && spans.size() < limit) {
          spans.put(thread, span);
        }
        return;
      }
      if (last) {
        return;
      }
    }
  }

  boolean anyBlocked() {
    return atMonitors.keySet().stream().anyMatch(key -> key.state() == ThreadState.BLOCKED);
  }

  /**
   * Asks the JVM for the monitor of each thread that waits for one, which is slow, for as long as
   * there is time. Returns how many it has not asked about.
   */
  int findMonitors(BooleanSupplier inTime) {
    int unasked = 0;
    for (Crowd crowd : atMonitors.values()) {
      for (Thread thread : crowd.members) {
        boolean asks = inTime.getAsBoolean();
        unasked += asks ? 0 : 1;
        Object monitor = asks ? ThreadLocks.awaitedBy(thread) : null;
        boolean same = monitor != null && VirtualThreads.stateOf(thread) == crowd.state;
        Kind kind = crowd.state == ThreadState.BLOCKED ? Kind.MONITOR : Kind.OBJECT;
        Lock lock = monitor != null && same ? ThreadLocks.describe(kind, monitor) : null;
        join(crowds, new Key(crowd.stack, crowd.state, lock), null, thread);
      }
    }
    atMonitors.clear();
    return unasked;
  }

  /**
   * Counts anew those that were blocked, are so no longer, and pass a test. At a busy monitor, the
   * thread that holds it now is one that was still waiting when it was counted.
   */
  void recountUnblocked(Predicate<Thread> wanted) {
    Set<Thread> moved = new LinkedHashSet<>();
    for (Crowd crowd : crowds.values()) {
      if (crowd.state == ThreadState.BLOCKED) {
        for (Thread thread : crowd.members) {
          if (thread.getState() != Thread.State.BLOCKED && wanted.test(thread)) {
            moved.add(thread);
          }
        }
        crowd.members.removeIf(moved::contains);
      }
    }
    crowds.values().removeIf(crowd -> crowd.members.isEmpty());
    moved.forEach(this::count);
  }

  /** The monitors that threads wait to enter, as far as {@link #findMonitors} has found them. */
  Stream<Lock> wantedMonitors() {
    return crowds.values().stream()
        .map(crowd -> crowd.lock)
        .filter(lock -> lock != null && lock.kind() == Kind.MONITOR && lock.id() != 0);
  }

  /** The crowds of each stack, the rarest stack first. */
  List<List<Crowd>> byStack() {
    Map<Integer, List<Crowd>> byStack = new HashMap<>();
    for (Map<Key, Crowd> some : List.of(crowds, atMonitors)) {
      for (Crowd crowd : some.values()) {
        byStack.computeIfAbsent(crowd.stack, stack -> new ArrayList<>()).add(crowd);
      }
    }
    record Sized(List<Crowd> crowds, long size) {}
    return byStack.values().stream()
        .map(like -> new Sized(like, like.stream().mapToLong(crowd -> crowd.members.size()).sum()))
        .sorted(Comparator.comparingLong(Sized::size))
        .map(Sized::crowds)
        .toList();
  }

  @Nullable SpanLink spanOf(Thread thread) {
    return spans.get(thread);
  }

  private void add(Thread thread, Walk walk, ThreadState state, @Nullable Object blocker) {
    boolean atMonitor =
        state == ThreadState.BLOCKED
            || walk.place(0).frames().get(0).name().startsWith("java.lang.Object.wait");
    Lock lock = atMonitor || blocker == null ? null : ThreadLocks.describe(Kind.OBJECT, blocker);
    Key key = new Key(collector.stackOf(walk), state, lock);
    join(atMonitor ? atMonitors : crowds, key, lock == null ? null : blocker, thread);
  }

  private void join(Map<Key, Crowd> into, Key key, @Nullable Object blocker, Thread thread) {
    Crowd crowd = into.get(key);
    Lock lock = key.lock();
    if (crowd == null && lock != null && into.size() >= limit) {
      Lock ofClass = new Lock(lock.kind(), 0, lock.className());
      crowd =
          into.computeIfAbsent(
              new Key(key.stack(), key.state(), ofClass), any -> new Crowd(any, null));
    } else if (crowd == null) {
      crowd = new Crowd(key, blocker);
      into.put(key, crowd);
    }
    crowd.members.add(thread);
  }
}
