package io.stackweave.internal.virtual;

import io.stackweave.internal.aggregate.Collector;
import io.stackweave.internal.aggregate.SampledThread;
import io.stackweave.internal.aggregate.ThreadFilter;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.Waits;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.virtual.Census.Crowd;
import io.stackweave.internal.walker.Pins;
import io.stackweave.internal.walker.VirtualWalks;
import io.stackweave.internal.walker.Walk;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The virtual threads of one snapshot. The mounted ones come from their carriers' samples, and the
 * others are read afterwards. All are counted; as many as fit have a location of their own.
 */
public final class VirtualSnapshot {
  private static final int MAX_NAMED = 10_000;

  /** Shares of the capture's memory: for a thread with a name, and for any that is counted. */
  private static final int NAMED_BYTES = 1_200, COUNTED_BYTES = 24;

  /** No snapshot starts on a heap that cannot spare this. */
  private static final long LEAST_ROOM = 1 << 20;

  private static final int PAUSE_EVERY = 4096;

  /** A platform thread of the snapshot, and its Java object if it has one. */
  public record Platform(SampledThread row, @Nullable Thread java) {}

  private final ThreadFilter filter;
  private final Collector collector;
  private final @Nullable HotSpot vm;
  private final long roomBytes;
  private final int limit;
  private final Census census;
  private final Map<Long, MountedThread> mounted = new LinkedHashMap<>();
  private long uncounted;
  private int named;
  private long withoutName;

  public VirtualSnapshot(
      ThreadFilter filter, Collector collector, UnmountedStacks stacks, @Nullable HotSpot vm) {
    this.filter = filter;
    this.collector = collector;
    this.vm = vm;
    long share = collector.limitBytes();
    roomBytes = Math.min(share, Math.max(LEAST_ROOM, HeapRoom.spare(share)));
    limit = (int) Math.min(MAX_NAMED, roomBytes / NAMED_BYTES);
    census = new Census(stacks, collector, limit);
  }

  /**
   * Returns the virtual thread to which a carrier's sample belongs, or null if the sample stays the
   * carrier's. In the first case it adds the carrier, if that is wanted, with its own frames alone.
   */
  public @Nullable SampledThread takeOver(
      SampledThread carrier, boolean wanted, Walk walk, SampleRecord record, ThreadState state) {
    long id = record.virtualThreadId();
    int carrierStart = id == 0 ? -1 : VirtualWalks.carrierStart(walk);
    String name = carrierStart < 0 ? null : record.virtualThreadName();
    if (vm == null || name == null || !filter.takes(name) || mounted.containsKey(id)) {
      return null;
    }
    String pinnedBy = new Pins(vm).reason(walk, carrierStart, record, state);
    MountedThread thread = new MountedThread(id, name, carrier, record.tid(), state, pinnedBy);
    mounted.put(id, thread);
    if (wanted) {
      Walk own = VirtualWalks.from(walk, carrierStart);
      collector.add(thread.carrierAlone(), own, record.time(), record.weight(), state);
      collector.tagLast(0, 0, 0, id);
    }
    return thread;
  }

  /**
   * Adds the unmounted threads, and the locks of all.
   *
   * @param pause runs now and then, between two walks
   */
  public void finish(List<Platform> platformThreads, Runnable pause) {
    VirtualThreads.noteUnlisted(collector::note);
    if (!VirtualThreads.canBeListed()) {
      return;
    }
    List<Thread> threads = list();
    for (int i = 0; i < threads.size(); i++) {
      census.count(threads.get(i));
      if (i % PAUSE_EVERY == PAUSE_EVERY - 1) {
        pause.run();
      }
    }
    SnapshotLocks locks = new SnapshotLocks(census, collector, vm, limit);
    locks.find(platformThreads, mounted.values());
    long now = System.nanoTime();
    census.byStack().forEach(like -> like.forEach(crowd -> add(crowd, locks, now)));
    noteLimits();
  }

  private List<Thread> list() {
    List<Thread> threads = new ArrayList<>();
    long most = roomBytes / COUNTED_BYTES;
    VirtualThreads.visit(
        Integer.MAX_VALUE,
        (thread, weight) -> {
          MountedThread seen = mounted.get(thread.getId());
          if (seen != null) {
            seen.java = thread;
          } else if (filter.takesAll() || filter.takes(thread.getName())) {
            uncounted += threads.size() < most && threads.add(thread) ? 0 : 1;
          }
        });
    // The oldest have waited longest, so it is they that are named.
    threads.sort(Comparator.comparingLong(Thread::getId));
    return threads;
  }

  private void add(Crowd crowd, SnapshotLocks locks, long now) {
    Map<String, String> waits = locks.waitsOf(crowd).toProperties();
    String sharedName = null;
    int shared = 0;
    for (Thread thread : crowd.members) {
      Waits asHolder = locks.waitsOfHolder(thread);
      if (asHolder != null || named < limit) {
        named++;
        Map<String, String> own = asHolder == null ? waits : asHolder.toProperties();
        add(crowd, thread.getName(), thread.getId(), own, 1, now);
        SpanLink span = census.spanOf(thread);
        if (span != null) {
          collector.tagLast(span.traceHigh(), span.traceLow(), span.span(), 0);
        }
      } else {
        shared++;
        if (sharedName == null || !sharedName.equals(Virtual.OTHERS)) {
          String name = Virtual.sharedName(thread.getName());
          sharedName = sharedName == null || sharedName.equals(name) ? name : Virtual.OTHERS;
        }
      }
    }
    if (sharedName != null) {
      withoutName += shared;
      add(crowd, sharedName, 0, waits, shared, now);
    }
  }

  private void add(
      Crowd crowd, String name, long id, Map<String, String> waits, int count, long now) {
    Entry entry = new Entry(Virtual.PLAIN.toLocation(name, 0, id).withProperties(waits));
    collector.add(entry, crowd.stack, now, count, crowd.state);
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
    if (uncounted > 0) {
      collector.note(
          "There was no room for "
              + VirtualThreads.counted(uncounted)
              + ", which are left out. Raise memory-limit or -Xmx, or ask for fewer threads by"
              + " name.");
    }
  }
}
