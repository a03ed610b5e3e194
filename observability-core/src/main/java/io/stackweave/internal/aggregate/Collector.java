package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.definitions.properties.SingleWaits;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one capture's samples, in bounded memory. One thread fills it, and then hands it over;
 * any thread may ask for its counts. Times are on one clock, of any origin.
 */
public final class Collector {
  private static final int THREAD_BYTES = 300;
  private static final long FIRST_LOOK_AT_HEAP = 256 << 10;

  /** Growing until the next look, and naming the frames, take this many times its size. */
  private static final int HEAP_FACTOR = 4;

  private final StackTree stacks;
  private final Samples samples = new Samples();
  private final List<SampledThread> threads = new ArrayList<>();
  private final StackTree.Memo sharedMemo = new StackTree.Memo();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, String> ownProperties = new HashMap<>();
  private final Requests requests = new Requests();
  private final Counters counters;
  private final long startNanos;
  private final Instant start;
  private @Nullable Track[] tracks = new Track[64];

  /** Of threads that have no slot, and of those that have another name by now. */
  private final Map<SampledThread, Track> tracksAside = new HashMap<>();

  private final VirtualRows virtualRows = new VirtualRows(this::note);

  /** By a carrier's serial, its last sample, if that went to the virtual thread on it. */
  private final Map<Integer, Integer> carried = new HashMap<>();

  private int lastAdded = -1;

  /**
   * Once samples fill their share, those of one thread, stack and state are merged: this finds
   * them.
   */
  private @Nullable ContextTree merged;

  private long limitBytes;
  private long nextLookAtHeap = FIRST_LOOK_AT_HEAP;
  private int firstMerged;
  private boolean lastHasOwnEntry;
  private long processCpuNanos = -1;
  private final Map<SampledThread, Map<String, String>> properties = new HashMap<>();
  private long weightPerSample = 1;
  private long lastTime;
  private long duration;
  private final AtomicLong count = new AtomicLong();
  private final AtomicLong lost = new AtomicLong();

  private static final class Track {
    final SampledThread thread;
    final int location;
    StackTree.@Nullable Memo memo;
    int lastSample = -1;
    long lastTime;

    Track(SampledThread thread, int location) {
      this.thread = thread;
      this.location = location;
    }
  }

  /** For samples whose times are those of {@link System#nanoTime}. */
  public Collector(long limitBytes, Counters counters, long startNanos) {
    this(
        limitBytes, counters, startNanos, Instant.now().minusNanos(System.nanoTime() - startNanos));
  }

  /** {@code start} is the time of day at {@code startNanos}. */
  public Collector(long limitBytes, Counters counters, long startNanos, Instant start) {
    this.startNanos = startNanos;
    this.start = start;
    this.limitBytes = limitBytes;
    this.counters = counters;
    stacks = new StackTree(limitBytes / 2);
  }

  public long count() {
    return count.get();
  }

  public long lost() {
    return lost.get();
  }

  public long startNanos() {
    return startNanos;
  }

  /** When sampling stopped. */
  public long endNanos() {
    return startNanos + duration;
  }

  public boolean hasThreads() {
    return !threads.isEmpty();
  }

  /** About how much heap it holds. */
  public long bytes() {
    return stacks.bytes()
        + samples.bytes()
        + (long) THREAD_BYTES * threads.size()
        + requests.bytes();
  }

  /** Says when sampling stopped. Without it, the capture ends with its last sample. */
  public void stoppedAt(long nanos) {
    duration = nanos - startNanos;
  }

  /** Says how much CPU time the whole process used during the capture. */
  public void processUsed(long cpuNanos) {
    processCpuNanos = cpuNanos;
  }

  /** Sets a property of the header. */
  public void describeCapture(String property, String value) {
    ownProperties.put(property, value);
  }

  /** Adds properties to a thread's location. */
  public void describe(SampledThread thread, Map<String, String> added) {
    properties.put(thread, added);
  }

  /** For weights that are bytes or nanoseconds: about how much of them one sample has. */
  public void weighsPerSample(long weight) {
    weightPerSample = weight;
  }

  /** The heap that it may take, and a source for it. */
  public long limitBytes() {
    return limitBytes;
  }

  public void note(String note) {
    notes.add(note);
  }

  /** Tells the capture's readers that its threads were asked for by name. */
  public void noteThreads(String globs) {
    describeCapture(Header.THREADS, globs);
    note("Only threads whose names match \"" + globs + "\" were sampled.");
  }

  public void lose(long weight, Counters.Loss reason) {
    lost.addAndGet(weight);
    counters.lose((weight + weightPerSample - 1) / weightPerSample, reason);
  }

  public Requests requests() {
    return requests;
  }

  public VirtualRows virtualRows() {
    return virtualRows;
  }

  /** Adds a sample. It keeps nothing of the walk, which may be used again. */
  public void add(SampledThread thread, Walk walk, long timeNanos, long weight, ThreadState state) {
    Track track = begin(thread, weight);
    if (track == null) {
      return;
    }
    // Most threads sleep, and have one sample, which resembles the last thread's.
    if (track.memo == null && track.lastSample >= 0 && stacks.hasRoomForMemo()) {
      track.memo = new StackTree.Memo();
    }
    int node = stackOf(walk, track.memo == null ? sharedMemo : track.memo);
    append(track, node, timeNanos, weight, state);
  }

  /** A number that is the same for equal stacks, under which samples may be added later. */
  public int stackOf(Walk walk) {
    lookAtHeapIfDue();
    return stackOf(walk, sharedMemo);
  }

  /** Adds a sample of a stack that {@link #stackOf} has numbered. */
  public void add(SampledThread thread, int stack, long timeNanos, long weight, ThreadState state) {
    Track track = begin(thread, weight);
    if (track != null) {
      append(track, stack, timeNanos, weight, state);
    }
  }

  /** Says that the sample that was added last is a carrier's too, so that its repeats go there. */
  public void carriedBy(SampledThread carrier) {
    carried.put(carrier.serial(), lastAdded);
  }

  private int stackOf(Walk walk, StackTree.Memo memo) {
    int node = stacks.add(walk, memo);
    counters.count(stacks.lastWasCut() ? Gap.MEMORY_LIMIT : walk.gap());
    return node;
  }

  private void lookAtHeapIfDue() {
    if (bytes() > nextLookAtHeap) {
      lookAtHeap();
    }
  }

  private @Nullable Track begin(SampledThread thread, long weight) {
    lastHasOwnEntry = false;
    lastAdded = -1;
    lookAtHeapIfDue();
    if (!carried.isEmpty() && thread.slot() != SampledThread.NO_SLOT) {
      carried.remove(thread.serial());
    }
    Track track = track(thread);
    if (track == null) {
      lose(weight, Counters.Loss.MEMORY);
    }
    return track;
  }

  private void append(Track track, int node, long timeNanos, long weight, ThreadState state) {
    track.lastTime = Math.max(track.lastTime, timeNanos - startNanos);
    lastTime = Math.max(lastTime, track.lastTime);
    if (merged == null && samples.bytes() > limitBytes / 4) {
      merged = new ContextTree();
      firstMerged = samples.size();
      note(
          "The capture reached its share of memory-limit: later samples of one thread and stack are"
              + " merged, and have no time or span of their own.");
    }
    if (merged != null) {
      merge(merged, track, node, weight, state);
      return;
    }
    samples.append(track.lastTime, track.location, node, weight, state);
    lastHasOwnEntry = true;
    lastAdded = track.lastSample = samples.size() - 1;
    // A holder's time is counted under its waiters.
    count.addAndGet(state == ThreadState.HOLDING || track.thread.isQueue() ? 0 : weight);
  }

  /** Gives the sample that was added last its span and its virtual thread; 0 stands for none. */
  public void tagLast(long traceHigh, long traceLow, long span, long virtualThreadId) {
    if (lastHasOwnEntry) {
      samples.tagLast(traceHigh, traceLow, span, virtualThreadId);
      if (span != 0 && !requests.sampled(traceLow, limitBytes / 8)) {
        note(
            "The capture reached its share of memory-limit: later traces have no root span's"
                + " name.");
      }
    }
  }

  /** Adds weight to a thread's last sample. */
  public void repeat(SampledThread thread, long weight) {
    Integer onCarrier = carried.isEmpty() ? null : carried.get(thread.serial());
    Track track = thread.slot() < tracks.length ? tracks[thread.slot()] : null;
    boolean known = track != null && track.thread.serial() == thread.serial();
    addWeight(
        onCarrier != null ? onCarrier : track != null && known ? track.lastSample : -1, weight);
  }

  /** The index of the sample that was added last; -1 if it was lost. */
  public int lastAdded() {
    return lastAdded;
  }

  /** Adds weight to the sample of an index. */
  public void addWeight(int sample, long weight) {
    if (sample < 0) {
      lose(weight, Counters.Loss.MEMORY);
    } else {
      samples.addWeight(sample, weight);
      count.addAndGet(weight);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The key never leaves memory.
  private void merge(ContextTree index, Track track, int node, long weight, ThreadState state) {
    int key = track.location * 8 + state.ordinal();
    int entry = index.find(key, node);
    if (entry < 0 && samples.bytes() + index.bytes() < limitBytes / 2) {
      entry = index.child(key, node);
      samples.append(track.lastTime, track.location, node, 0, state);
    }
    lastAdded = track.lastSample = entry < 0 ? -1 : firstMerged + entry;
    if (!track.thread.isQueue()) {
      addWeight(track.lastSample, weight);
    } else if (entry >= 0) {
      samples.addWeight(track.lastSample, weight);
    }
  }

  /** The limit says what it may take. This asks whether the host has that much. */
  private void lookAtHeap() {
    long needed = HEAP_FACTOR * bytes();
    nextLookAtHeap = bytes() * 3 / 2;
    if (nextLookAtHeap < limitBytes && HeapRoom.spare(needed) < needed) {
      limitBytes = nextLookAtHeap;
      stacks.limitTo(limitBytes / 2);
      note(
          "The heap was nearly full, so the capture kept to "
              + (limitBytes >> 10)
              + " KB, which is less than its share of memory-limit.");
    }
  }

  private @Nullable Track track(SampledThread thread) {
    if (thread.slot() == SampledThread.NO_SLOT) {
      return tracksAside.computeIfAbsent(thread, this::newTrack);
    }
    if (thread.slot() >= tracks.length) {
      tracks = Arrays.copyOf(tracks, 2 * thread.slot());
    }
    Track track = tracks[thread.slot()];
    if (track != null && track.thread.equals(thread)) {
      return track;
    }
    if (track != null && track.memo != null) {
      stacks.release(track.memo);
      track.memo = null;
    }
    Track last = track;
    if (last != null && last.thread.serial() == thread.serial()) {
      // It has been renamed, and may take the old name again.
      tracksAside.put(last.thread, last);
    }
    track = tracksAside.containsKey(thread) ? tracksAside.get(thread) : newTrack(thread);
    if (track != null) {
      tracks[thread.slot()] = track;
    }
    return track;
  }

  private @Nullable Track newTrack(SampledThread thread) {
    if ((long) THREAD_BYTES * threads.size() > limitBytes) {
      return null;
    }
    thread.name();
    threads.add(thread);
    return new Track(thread, threads.size() - 1);
  }

  /** Ends the gathering. */
  public UnnamedRecording finish(
      long id, InterruptGenerator generator, String reason, Origin origin) {
    long epoch = TimeUnit.SECONDS.toNanos(start.getEpochSecond()) + start.getNano();
    long length = Math.max(lastTime + 1, duration);
    long bytes = bytes();
    if (merged != null) {
      samples.subList(firstMerged, samples.size()).stream()
          .mapToLong(Sample::timeNanos)
          .min()
          .ifPresent(
              from -> describeCapture(SingleWaits.MERGED, (epoch + from) + "-" + (epoch + length)));
    }
    List<Location> locations = new ArrayList<>(threads.size());
    for (SampledThread thread : threads) {
      Map<String, String> added = properties.get(thread);
      locations.add(
          added == null ? thread.toLocation() : thread.toLocation().withProperties(added));
    }
    return new UnnamedRecording() {
      @Override
      public long bytes() {
        return bytes;
      }

      @Override
      public Recording name(Place.NativeNames names) {
        Definitions.Builder definitions = new Definitions.Builder();
        for (Location location : locations) {
          definitions.location(location);
        }
        samples.translate(stacks.define(definitions, names), epoch);
        List<String> allNotes = new ArrayList<>(notes);
        allNotes.addAll(names.notes());
        Header header =
            new Header(
                id,
                generator,
                epoch,
                length,
                lost(),
                processCpuNanos,
                reason,
                allNotes,
                origin.host(),
                origin.pid(),
                origin.vm(),
                requests.rootSpans().replaceIn(ownProperties));
        return new Recording(header, definitions.build(), samples, requests.vitals(epoch));
      }
    };
  }
}
