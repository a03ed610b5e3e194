package io.stackweave.internal.outside;

import io.stackweave.Event;
import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Troubles;
import io.stackweave.internal.hotspot.JavaThreads;
import io.stackweave.internal.hotspot.ThreadWords.Safepoint;
import io.stackweave.internal.outside.access.Access;
import io.stackweave.internal.outside.access.Activity;
import io.stackweave.internal.threads.LockWait;
import io.stackweave.internal.threads.SystemCall;
import io.stackweave.internal.threads.WaitInspector;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Walk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One stack from each thread. They are copied in batches, so that they lie close in time. */
final class OutsideDump {
  private static final long BATCH_BYTES = 16 << 20;
  private static final int ATTEMPTS = 3;

  private final OutsideJvm jvm;
  private final Access access;
  private final Gathering gathering;
  private final Collector collector;
  private final OutsideLocks locks;
  private final @Nullable OutsideThread crashed;
  private final List<OutsideThread> dumped = new ArrayList<>();
  private final Map<Integer, SystemCall> calls = new HashMap<>();
  private final List<OutsideThread> notStopped = new ArrayList<>();
  private int atSafepoint;
  private Map<String, String> crash = Map.of();

  /**
   * A thread's copy, and what was read while it stayed so.
   *
   * @param glimpse null if it could not be stopped
   */
  private record Look(
      OutsideThread thread,
      @Nullable Glimpse glimpse,
      ThreadState state,
      @Nullable LockWait lockWait,
      long mountedId) {}

  OutsideDump(OutsideJvm jvm, Gathering gathering) throws IOException {
    this.jvm = jvm;
    this.gathering = gathering;
    access = jvm.access;
    collector = gathering.collector;
    if (jvm.roster.refresh(true).isEmpty()) {
      throw new IOException(access.name() + " has ended");
    }
    locks = new OutsideLocks(jvm);
    crashed = Crash.thread(jvm).orElse(null);
  }

  Recording take(String globs) {
    ThreadFilter filter = new ThreadFilter(globs);
    List<OutsideThread> wanted =
        jvm.roster.threads().stream()
            .filter(thread -> filter.takes(thread.name()))
            .sorted(Comparator.comparing(thread -> !thread.equals(crashed)))
            .toList();
    if (wanted.isEmpty()) {
      collector.note("No thread's name matches \"" + globs + "\".");
    }
    openModulesAhead(wanted);
    Map<OutsideThread, Glimpse> running = jvm.glimpseRunning(wanted);
    List<Look> batch = new ArrayList<>();
    long bytes = 0;
    for (OutsideThread thread : wanted) {
      Glimpse taken = running.get(thread);
      Look look = taken == null ? look(thread, false) : ofRunning(thread, taken);
      if (look != null) {
        batch.add(look);
        bytes += look.glimpse() == null ? 0 : look.glimpse().sample().stackLength();
      }
      if (bytes > BATCH_BYTES) {
        batch.forEach(this::add);
        batch.clear();
        bytes = 0;
      }
    }
    batch.forEach(this::add);
    describeThreads();
    return gathering.finish(
        new InterruptGenerator(Event.SNAPSHOT, 0),
        access.isLive() ? "read from outside" : "read from the core file " + access.name());
  }

  /** Nearly all stacks share libjvm and libc, whose files can be read while threads are copied. */
  private void openModulesAhead(List<OutsideThread> threads) {
    threads.stream()
        .filter(thread -> thread.java != null && !access.runs(thread.tid))
        .findFirst()
        .map(sleeper -> jvm.glimpse(sleeper, false))
        .ifPresent(glimpse -> gathering.openModules(gathering.walk(glimpse.sample())));
  }

  /** Null if the thread has ended. A wait is kept only if it lasted while it was read. */
  private @Nullable Look look(OutsideThread thread, boolean allRegisters) {
    for (int attempt = 1; ; attempt++) {
      Activity before = access.activity(thread.tid);
      Glimpse glimpse = before == null ? null : jvm.glimpse(thread, allRegisters);
      if (before == null || glimpse == null) {
        return access.activity(thread.tid) == null
            ? null
            : new Look(thread, null, ThreadState.RUNNABLE, null, 0);
      }
      thread.cpuNanos = before.cpuNanos();
      // A stop wakes a sleeper, if only to let it sleep again.
      boolean stopped = allRegisters || access.isStopped();
      ThreadState state = locks.state(thread, glimpse);
      LockWait wait = locks.read(thread, glimpse, state);
      long mounted = mountedId(thread);
      if (glimpse.call() == null
          || stopped
          || before.equals(access.activity(thread.tid))
          || locks.stillEnters(thread, glimpse, wait)) {
        return new Look(thread, glimpse, state, wait, mounted);
      }
      if (attempt == ATTEMPTS) {
        return new Look(thread, glimpse, glimpse.state(), null, 0);
      }
    }
  }

  /** Whichever virtual thread it carried may have left since, so that is not asked. */
  private Look ofRunning(OutsideThread thread, Glimpse glimpse) {
    Activity activity = access.activity(thread.tid);
    thread.cpuNanos = activity == null ? -1 : activity.cpuNanos();
    ThreadState state = locks.state(thread, glimpse);
    return new Look(thread, glimpse, state, locks.read(thread, glimpse, state), 0);
  }

  private long mountedId(OutsideThread thread) {
    return jvm.vm == null || thread.entry == null || thread.java == null
        ? 0
        : jvm.vm.objects().mountedId(thread.entry).filter(id -> id != thread.javaId()).orElse(0L);
  }

  /** The kernel tells only sp and pc of a sleeper, and some frames need more. */
  private void add(Look first) {
    Look look = first;
    Walk walk = walk(look);
    if (walk.gap() == Gap.REGISTER_NOT_KNOWN) {
      look = Objects.requireNonNullElse(look(first.thread(), true), first);
      walk = walk(look);
    }
    OutsideThread thread = look.thread();
    Glimpse glimpse = look.glimpse();
    long time =
        glimpse != null && access.isLive() ? glimpse.sample().time() : collector.startNanos();
    collector.add(thread, walk, time, 1, look.state());
    collector.tagLast(0, 0, 0, look.mountedId());
    dumped.add(thread);
    if (thread.equals(crashed)) {
      crash = Crash.describe(jvm, thread, walk);
    }
    if (look.lockWait() != null) {
      locks.keep(thread, look.lockWait());
    }
    if (glimpse != null) {
      noteMoment(thread, glimpse);
    }
  }

  private Walk walk(Look look) {
    return look.glimpse() == null
        ? new Walk().only(Gap.NO_ANSWER)
        : gathering.walk(look.glimpse().sample());
  }

  private void noteMoment(OutsideThread thread, Glimpse glimpse) {
    if (glimpse.call() != null) {
      calls.put(thread.tid, glimpse.call());
    }
    atSafepoint += glimpse.safepoint() == Safepoint.REACHED ? 1 : 0;
    if (holdsUpSafepoint(glimpse)) {
      notStopped.add(thread);
    }
  }

  private void describeThreads() {
    // A safepoint usually comes within a millisecond. A thread that still keeps it away is stuck.
    notStopped.removeIf(thread -> !holdsUpSafepoint(jvm.glimpse(thread, false)));
    List<Location> inspected =
        new WaitInspector(locks)
            .inspect(dumped.stream().map(OutsideThread::toLocation).toList(), calls);
    for (int i = 0; i < dumped.size(); i++) {
      OutsideThread thread = dumped.get(i);
      Map<String, String> properties = new HashMap<>(inspected.get(i).properties());
      if (notStopped.contains(thread)) {
        properties.put(Troubles.NOT_STOPPED, "true");
      }
      if (thread.equals(crashed)) {
        properties.putAll(crash);
      }
      collector.describe(thread, properties);
    }
    if (!notStopped.isEmpty()) {
      collector.note(
          "The JVM is waiting for all Java threads to stop at a safepoint, and runs no other Java"
              + " code until then. The threads that have not stopped come first.");
    } else if (atSafepoint > 0 && atSafepoint == dumped.size()) {
      collector.note(
          "The JVM had stopped all Java threads at a safepoint, as it does for a collection. The"
              + " stack of the VM Thread shows what for.");
    }
  }

  private boolean holdsUpSafepoint(@Nullable Glimpse glimpse) {
    if (glimpse == null || glimpse.safepoint() != Safepoint.AWAITED || jvm.vm == null) {
      return false;
    }
    JavaThreads threads = jvm.vm.hotSpot().threads();
    boolean arrived =
        threads.queuesAtSafepoint() && glimpse.call() != null && glimpse.call().isFutex();
    return !arrived && threads.holdsUpSafepoint(glimpse.sample());
  }
}
