package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.DeferredSample;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.javathreads.JavaThreadList;
import io.stackweave.internal.locks.DumpThread;
import io.stackweave.internal.locks.Holding;
import io.stackweave.internal.locks.LockGraph;
import io.stackweave.internal.locks.LockWait;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.values.Inspection;
import io.stackweave.internal.values.frames.CopiedStack;
import io.stackweave.internal.virtual.UnmountedGroups.Group;
import io.stackweave.internal.walker.stack.Pins;
import io.stackweave.internal.walker.stack.VirtualWalks;
import io.stackweave.internal.walker.stack.Walk;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The virtual threads of one snapshot. The mounted ones come from their carriers' samples, and the
 * others are read afterwards. All are counted; as many as fit have a location of their own.
 */
public final class VirtualSnapshot {
  private static final int MAX_NAMED = 10_000;

  /** Shares of the capture's memory: for a thread with a name, and for any that is counted. */
  private static final int NAMED_BYTES = 1_200, COUNTED_BYTES = 48;

  /** No snapshot starts on a heap that cannot spare this. */
  private static final long LEAST_ROOM = 1 << 20;

  private static final int PAUSE_EVERY = 4096;

  /** So few are read within the moment for which the address of a moving object is trusted. */
  private static final int BATCH = 64;

  /** A caller waits a minute for a snapshot, and another process is slow to read. */
  private static final Duration LONGEST_READING = Duration.ofSeconds(40);

  /** The snapshot's platform threads, by Java's ids. */
  public interface Carriers {
    String nameOf(long carrierId);

    /** Whether a virtual thread is in the dump already, as a part of its carrier's stack. */
    default boolean shows(long virtualId) {
      return false;
    }

    @Nullable LockWait waitOf(long carrierId);

    /** Takes its stack again. There may be no answer. */
    void ask(long carrierId, List<Holding> holdings, TakenStack.Answer answer);
  }

  final Collector collector;
  final UnmountedStacks stacks;
  final LiveWaits waits;
  final Carriers carriers;
  final Inspection inspection;

  private final ThreadFilter filter;
  private final @Nullable HotSpot vm;
  private final long roomBytes;
  private final int limit;
  private final UnmountedGroups groups;
  private final Map<Long, VirtualEntry> entries = new LinkedHashMap<>();
  private final Map<FixedLocation, DeferredSample> busyCarriers = new LinkedHashMap<>();

  /** The unmounted threads in the order of their ids, and the group of each. */
  private final List<JavaThread> unmounted = new ArrayList<>();

  private final List<@Nullable Group> groupOfEach = new ArrayList<>();
  private long steps;
  private long uncounted;
  private int named;
  private long withoutName;

  public VirtualSnapshot(
      ThreadFilter filter,
      Collector collector,
      UnmountedStacks stacks,
      LiveWaits waits,
      Carriers carriers,
      Inspection inspection,
      @Nullable HotSpot vm) {
    this.filter = filter;
    this.collector = collector;
    this.stacks = stacks;
    this.waits = waits;
    this.carriers = carriers;
    this.inspection = inspection;
    this.vm = vm;
    long share = collector.limitBytes();
    roomBytes = Math.min(share, Math.max(LEAST_ROOM, HeapRoom.spare(share)));
    limit = (int) Math.min(MAX_NAMED, roomBytes / NAMED_BYTES);
    groups = new UnmountedGroups(stacks, waits, collector, inspection, limit);
  }

  /**
   * Returns whether a carrier's sample belongs to a virtual thread. It then adds the carrier, if
   * that is wanted, with its own frames alone.
   */
  public boolean takeOver(
      Location carrier, boolean wanted, TakenStack taken, Walk walk, SampleRecord record) {
    long id = record.virtualThreadId();
    String name = id == 0 ? null : record.virtualThreadName();
    if (name == null || !filter.takes(name) || entries.containsKey(id)) {
      return false;
    }
    Virtual facts = factsOf(carrier.name(), taken, walk, record);
    if (facts == null) {
      return false;
    }
    entries.put(id, new VirtualEntry(this, id, name, taken, facts, carrier.javaId()));
    inspection.see(id, CopiedStack.of(walk, record, taken.isCurrent()));
    if (wanted) {
      Walk own = VirtualWalks.from(walk, VirtualWalks.carrierStart(walk));
      busyCarriers.put(
          new FixedLocation(carrier),
          new DeferredSample(
              collector.stackOf(own), record.time(), taken.sample().state(), null, id));
    }
    return true;
  }

  /**
   * Reads the unmounted threads, and returns all that the graph of locks starts from.
   *
   * @param pause runs now and then, between two walks
   */
  public List<DumpThread> readUnmounted(Runnable pause) {
    long deadline = System.nanoTime() + LONGEST_READING.toNanos();
    list(pause);
    inspection.beforeCopies();
    Consumer<JavaThread> read = thread -> groupOfEach.add(groups.add(thread));
    for (int from = 0; from < unmounted.size() && System.nanoTime() - deadline < 0; from += BATCH) {
      List<JavaThread> batch = unmounted.subList(from, Math.min(unmounted.size(), from + BATCH));
      if (waits.threads().costFactor() > 1) {
        stacks.together(batch, read);
      } else {
        batch.forEach(read);
      }
      batch.forEach(thread -> step(pause));
    }
    List<DumpThread> all = new ArrayList<>(entries.values());
    all.addAll(groups.all());
    return all;
  }

  /** Null if the snapshot has no such thread. One that shared a group now stands alone. */
  public @Nullable DumpThread find(long id) {
    int index = entries.containsKey(id) ? -1 : indexOf(id);
    Group group = index < 0 ? null : groupOfEach.get(index);
    if (group != null) {
      JavaThread thread = unmounted.get(index);
      DeferredSample sample =
          new DeferredSample(group.stack, System.nanoTime(), group.state, groups.spanOf(thread), 0);
      TakenStack taken = TakenStack.unmounted(sample, group.waitInStack(), Set.of());
      VirtualEntry entry = new VirtualEntry(this, id, thread.name(), taken, Virtual.PLAIN, 0);
      entry.is(thread);
      entries.put(id, entry);
      group.apart++;
      named++;
    }
    return entries.get(id);
  }

  /**
   * For a lock's holder that has started since the listing, as happens where each request has a
   * thread. Null if the snapshot does not want it.
   */
  public @Nullable DumpThread addLate(JavaThread thread) {
    if (!thread.isVirtual() || !filter.takes(thread.name())) {
      return null;
    }
    VirtualEntry entry = new VirtualEntry(this, thread.id(), thread.name(), null, Virtual.PLAIN, 0);
    entry.is(thread);
    entries.put(thread.id(), entry);
    return entry;
  }

  /** Gives the collector all its threads. */
  public void finish(LockGraph locks) {
    busyCarriers.forEach((carrier, sample) -> sample.addTo(collector, carrier));
    entries.values().forEach(entry -> entry.addTo(collector, locks));
    long now = System.nanoTime();
    for (Group group : groups.all()) {
      add(group, locks.waitsOf(group, Waits.NONE).toProperties(), now);
    }
    noteLimits();
    waits.threads().noteUnlisted(collector::note);
  }

  /** Null if the walk has no virtual thread's frames above the carrier's. */
  @Nullable Virtual factsOf(String carrier, TakenStack taken, Walk walk, SampleRecord record) {
    int carrierStart = VirtualWalks.carrierStart(walk);
    return vm == null || carrierStart < 0
        ? null
        : new Virtual(
            carrier, new Pins(vm).reason(walk, carrierStart, record, taken.sample().state()));
  }

  private void step(Runnable pause) {
    if (++steps % PAUSE_EVERY == 0) {
      pause.run();
    }
  }

  private void list(Runnable pause) {
    long most = roomBytes / COUNTED_BYTES;
    waits
        .threads()
        .visit(
            Integer.MAX_VALUE,
            (thread, weight) -> {
              step(pause);
              VirtualEntry mounted = entries.get(thread.id());
              if (mounted != null) {
                mounted.is(thread);
              } else if (filter.takes(thread.name()) && !carriers.shows(thread.id())) {
                uncounted += unmounted.size() < most && unmounted.add(thread) ? 0 : 1;
              }
            });
    // The oldest have waited longest, so it is they that are named.
    unmounted.sort(Comparator.comparingLong(JavaThread::id));
  }

  /** Negative if there is none. */
  private int indexOf(long id) {
    List<Long> ids =
        new AbstractList<>() {
          @Override
          public Long get(int index) {
            return unmounted.get(index).id();
          }

          @Override
          public int size() {
            return groupOfEach.size();
          }
        };
    return Collections.binarySearch(ids, id);
  }

  private void add(Group group, Map<String, String> waits, long now) {
    String sharedName = null;
    int shared = 0;
    Map<String, String> pools = Map.of();
    for (JavaThread thread : group.members) {
      if (group.apart > 0 && entries.containsKey(thread.id())) {
        continue;
      }
      if (named < limit) {
        named++;
        new DeferredSample(group.stack, now, group.state, groups.spanOf(thread), 0)
            .addTo(
                collector,
                rowOf(thread.name(), thread.id(), waits, inspection.propertiesOf(thread.id())));
      } else {
        pools = shared++ == 0 ? inspection.poolsOf(thread.id()) : pools;
        if (sharedName == null || !sharedName.equals(Virtual.OTHERS)) {
          String name = Virtual.sharedName(thread.name());
          sharedName = sharedName == null || sharedName.equals(name) ? name : Virtual.OTHERS;
        }
      }
    }
    if (sharedName != null) {
      withoutName += shared;
      collector.add(rowOf(sharedName, 0, waits, pools), group.stack, now, shared, group.state);
    }
  }

  private static SampledThread rowOf(
      String name, long id, Map<String, String> waits, Map<String, String> inspected) {
    return new FixedLocation(
        Virtual.PLAIN.toLocation(name, 0, id).withProperties(waits).withProperties(inspected));
  }

  private void noteLimits() {
    if (withoutName > 0) {
      collector.note(
          "A snapshot lists up to "
              + limit
              + " virtual threads one by one, those with the rarest stacks first. Another "
              + withoutName
              + " are counted under their stacks, without their own names and ids. To see one of"
              + " them, ask for it by name.");
    }
    if (groupOfEach.size() < unmounted.size()) {
      collector.note(
          "There was no time for the newest "
              + JavaThreadList.counted(unmounted.size() - groupOfEach.size())
              + ", which are left out. Ask for fewer threads by name, or run the attach command and"
              + " take the dump by the MBean, which reads them faster.");
    }
    if (uncounted > 0) {
      collector.note(
          "There was no room for "
              + JavaThreadList.counted(uncounted)
              + ", which are left out. Raise memory-limit or -Xmx, or ask for fewer threads by"
              + " name.");
    }
  }
}
