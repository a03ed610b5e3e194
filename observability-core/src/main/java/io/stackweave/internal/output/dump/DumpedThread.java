package io.stackweave.internal.output.dump;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Values;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Lock;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.output.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thread of a snapshot, linked to the threads that it waits for and holds up. */
final class DumpedThread {
  private static final Comparator<DumpedThread> JAVA_FIRST =
      Comparator.comparing((DumpedThread thread) -> !thread.isJava())
          .thenComparing(thread -> !thread.isVirtual())
          .thenComparing(DumpedThread::isShared)
          .thenComparing(thread -> thread.location.javaId())
          .thenComparing(thread -> thread.location.tid());
  private static final Comparator<DumpedThread> MOST_TELLING_FIRST =
      Comparator.comparing((DumpedThread thread) -> thread.crash().isEmpty())
          .thenComparing(thread -> !thread.heldUpSafepoint())
          .thenComparing(thread -> -thread.heldUp)
          .thenComparing(thread -> !thread.waits.deadlocked())
          .thenComparing(thread -> !thread.holdsPoolMember)
          .thenComparing(thread -> thread.owner == null);

  final Location location;
  final Waits waits;

  /** One, or several in a stall capture. */
  final List<Sample> samples = new ArrayList<>();

  final List<StackText> stacks = new ArrayList<>();

  /** Its locks that other threads wait for, with those threads. */
  final Map<Lock, List<DumpedThread>> waiters = new LinkedHashMap<>();

  /** The lock that it waits for, unless its stack says otherwise. */
  @Nullable Lock awaited;

  /** The owner of the lock that it waits for, if that thread is in the snapshot. */
  @Nullable DumpedThread owner;

  /** How many other threads wait for it, directly or through others. */
  long heldUp;

  /** The virtual thread on it, if that has an entry of its own. */
  @Nullable DumpedThread carried;

  /** The pools that it waits for, or has borrowed from. */
  final List<PoolText> pools = new ArrayList<>(0);

  boolean holdsPoolMember;

  private DumpedThread(Location location) {
    this.location = location;
    waits = Waits.of(location);
  }

  /** The threads that have a sample, in the order of the dump. */
  static List<DumpedThread> allOf(Recording recording) {
    List<Location> locations = recording.definitions().locations();
    Map<Integer, DumpedThread> byLocation = new LinkedHashMap<>();
    Map<Integer, StackText> stacks = new HashMap<>();
    Map<Integer, StackText> sourceStacks = new HashMap<>();
    for (Sample sample : recording.samples()) {
      DumpedThread thread =
          byLocation.computeIfAbsent(sample.location(), id -> new DumpedThread(locations.get(id)));
      thread.samples.add(sample);
      // A crowd's stacks differ in what the JIT had inlined when each thread stopped.
      boolean marksInlining = !thread.isUnmounted();
      if (Values.areIn(thread.location)) {
        List<Frame> stack = recording.definitions().stack(sample.context());
        thread.stacks.add(StackText.of(stack, marksInlining, Values.along(stack, thread.location)));
        continue;
      }
      thread.stacks.add(
          (marksInlining ? stacks : sourceStacks)
              .computeIfAbsent(
                  sample.context(),
                  context ->
                      StackText.of(
                          recording.definitions().stack(context), marksInlining, List.of())));
    }
    List<DumpedThread> threads = new ArrayList<>(byLocation.values());
    threads.sort(JAVA_FIRST);
    link(threads);
    PoolText.link(recording, byLocation);
    threads.sort(MOST_TELLING_FIRST);
    return threads;
  }

  boolean isJava() {
    return location.isJava();
  }

  boolean isVirtual() {
    return location.isVirtual();
  }

  boolean isUnmounted() {
    return isVirtual() && location.tid() == 0 && Virtual.of(location).carrier().isEmpty();
  }

  /** Whether it stands for virtual threads that were counted, and not listed one by one. */
  boolean isShared() {
    return isVirtual() && location.javaId() == 0;
  }

  /** How many threads it stands for. */
  long count() {
    return isShared() ? samples.get(0).weight() : 1;
  }

  static long count(Collection<DumpedThread> threads) {
    return threads.stream().mapToLong(DumpedThread::count).sum();
  }

  /** Why a virtual thread cannot leave its carrier, or empty. */
  String pinnedBy() {
    return Virtual.of(location).pinnedBy();
  }

  boolean waitsForCarrier() {
    return isUnmounted() && samples.get(0).state() == ThreadState.RUNNABLE;
  }

  boolean heldUpSafepoint() {
    return Boolean.parseBoolean(location.properties().get(Troubles.NOT_STOPPED));
  }

  /** What it crashed of, or empty. */
  String crash() {
    return Names.oneLine(location.properties().getOrDefault(Troubles.CRASHED, ""));
  }

  List<String> crashDetails() {
    String details = location.properties().getOrDefault(Troubles.CRASH_DETAILS, "");
    return details.lines().map(Names::oneLine).toList();
  }

  String quotedName() {
    return Text.name(location.name(), location.javaId());
  }

  /** This thread, its lock's owner, that one's, and so on until the chain ends or repeats. */
  List<DumpedThread> chain() {
    List<DumpedThread> chain = new ArrayList<>();
    Set<DumpedThread> seen = new HashSet<>();
    for (DumpedThread at = this; at != null && seen.add(at); at = at.owner) {
      chain.add(at);
    }
    return chain;
  }

  /** Locks are read after stacks. One that the stack contradicts belongs to a later wait. */
  private boolean showsWaitFor(Lock lock) {
    Sample sample = samples.get(0);
    StackText stack = stacks.get(0);
    return waits.deadlocked()
        || switch (lock.kind()) {
          case PTHREAD_MUTEX, CLASS_INIT -> true;
          case MONITOR -> sample.state() == ThreadState.BLOCKED;
          case SYNCHRONIZER -> stack.isParked();
          case OBJECT ->
              (isVirtual() || sample.virtualThreadId() == 0)
                  && (stack.isParked() || stack.isInObjectWait());
        };
  }

  private static void link(List<DumpedThread> threads) {
    Map<Integer, DumpedThread> byTid = new HashMap<>();
    Map<Long, DumpedThread> byJavaId = new HashMap<>();
    for (DumpedThread thread : threads) {
      // Virtual threads come first, and a carrier's kernel locks are theirs.
      byTid.putIfAbsent(thread.location.tid(), thread);
      byJavaId.put(thread.location.javaId(), thread);
    }
    byTid.remove(0);
    byJavaId.remove(0L);
    for (DumpedThread thread : threads) {
      thread.carried =
          thread.isVirtual() ? null : byJavaId.get(thread.samples.get(0).virtualThreadId());
      Lock lock = thread.waits.awaited();
      if (lock == null || !thread.showsWaitFor(lock)) {
        continue;
      }
      thread.awaited = lock;
      Owner named = thread.waits.owner();
      DumpedThread owner =
          named == null ? null : byJavaId.getOrDefault(named.javaId(), byTid.get(named.tid()));
      if (owner != null) {
        thread.owner = owner;
        owner.waiters.computeIfAbsent(lock, unused -> new ArrayList<>()).add(thread);
      }
    }
    for (DumpedThread thread : threads) {
      thread.chain().stream().skip(1).forEach(owner -> owner.heldUp += thread.count());
    }
  }
}
