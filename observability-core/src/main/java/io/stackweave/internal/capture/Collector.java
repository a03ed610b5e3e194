package io.stackweave.internal.capture;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.internal.walker.Gap;
import io.stackweave.internal.walker.Place;
import io.stackweave.internal.walker.Walk;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one capture's samples, in bounded memory. The walker's thread fills it, and then hands it
 * over.
 */
final class Collector {
  private static final int THREAD_BYTES = 300;

  private final StackTree stacks;
  private final Samples samples = new Samples();
  private final List<KnownThread> threads = new ArrayList<>();
  private final StackTree.Memo sharedMemo = new StackTree.Memo();
  private final Set<String> notes = new LinkedHashSet<>();
  private final Counters counters;
  private final long limitBytes;
  private final long startNanos;
  private final Instant start;
  private @Nullable Track[] tracks = new Track[64];

  /**
   * Once samples fill their share, those of one thread, stack and state are merged: this finds
   * them.
   */
  private @Nullable ContextTree merged;

  private int firstMerged;
  private long lastTime;
  private long duration = -1;
  private final AtomicLong count = new AtomicLong();
  private final AtomicLong lost = new AtomicLong();

  private static final class Track {
    final KnownThread thread;
    final int location;
    StackTree.@Nullable Memo memo;
    int lastSample = -1;
    long lastTime;

    Track(KnownThread thread, int location) {
      this.thread = thread;
      this.location = location;
    }
  }

  Collector(long limitBytes, Counters counters, long startNanos) {
    this.startNanos = startNanos;
    start = Instant.now().minusNanos(System.nanoTime() - startNanos);
    this.limitBytes = limitBytes;
    this.counters = counters;
    stacks = new StackTree(limitBytes / 2);
  }

  long count() {
    return count.get();
  }

  long lost() {
    return lost.get();
  }

  long startNanos() {
    return startNanos;
  }

  /** In order of their locations. */
  List<KnownThread> threads() {
    return threads;
  }

  /** About how much heap it holds. */
  long bytes() {
    return stacks.bytes() + samples.bytes() + (long) THREAD_BYTES * threads.size();
  }

  /** Says when sampling stopped, if that was a while before {@link #finish}. */
  void stoppedAt(long nanos) {
    duration = nanos - startNanos;
  }

  void note(String note) {
    notes.add(note);
  }

  void lose(long weight, Counters.Loss reason) {
    lost.addAndGet(weight);
    counters.lose(weight, reason);
  }

  /**
   * The record gives the time, weight and span. Null stands for a thread that did not answer a
   * snapshot.
   */
  void add(KnownThread thread, Walk walk, @Nullable SampleRecord record, ThreadState state) {
    long weight = record == null ? 1 : record.weight();
    Track track = track(thread);
    if (track == null) {
      lose(weight, Counters.Loss.MEMORY);
      return;
    }
    // Most threads sleep, and have one sample, which resembles the last thread's.
    if (track.memo == null && track.lastSample >= 0 && stacks.hasRoomForMemo()) {
      track.memo = new StackTree.Memo();
    }
    int node = stacks.add(walk, track.memo == null ? sharedMemo : track.memo);
    counters.count(stacks.lastWasCut() ? Gap.MEMORY_LIMIT : walk.gap());
    track.lastTime =
        Math.max(track.lastTime, (record == null ? System.nanoTime() : record.time()) - startNanos);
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
    if (record != null && record.type() == SampleRecord.STACK) {
      samples.tagLast(
          record.traceHigh(), record.traceLow(), record.span(), record.virtualThreadId());
    }
    track.lastSample = samples.size() - 1;
    count.addAndGet(weight);
  }

  /** Adds weight to a thread's last sample. */
  void repeat(KnownThread thread, long weight) {
    Track track = thread.slot < tracks.length ? tracks[thread.slot] : null;
    if (track == null || track.thread.serial != thread.serial || track.lastSample < 0) {
      lose(weight, Counters.Loss.MEMORY);
    } else {
      samples.addWeight(track.lastSample, weight);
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
    track.lastSample = entry < 0 ? -1 : firstMerged + entry;
    repeat(track.thread, weight);
  }

  private @Nullable Track track(KnownThread thread) {
    if (thread.slot >= tracks.length) {
      tracks = Arrays.copyOf(tracks, 2 * thread.slot);
    }
    Track track = tracks[thread.slot];
    if (track != null && track.thread.equals(thread)) {
      return track;
    }
    if (track != null && track.memo != null) {
      stacks.release(track.memo);
      track.memo = null;
    }
    if ((long) THREAD_BYTES * threads.size() > limitBytes) {
      return null;
    }
    // Asked now, while a native thread is still there to tell.
    thread.name();
    threads.add(thread);
    track = new Track(thread, threads.size() - 1);
    tracks[thread.slot] = track;
    return track;
  }

  /**
   * Ends the gathering. What it returns may run on another thread, since naming native code can be
   * slow.
   */
  Function<Place.NativeNames, Recording> finish(
      long id,
      InterruptGenerator generator,
      String reason,
      long processCpuNanos,
      List<Location> locations) {
    long epoch = TimeUnit.SECONDS.toNanos(start.getEpochSecond()) + start.getNano();
    long length = Math.max(lastTime + 1, duration < 0 ? System.nanoTime() - startNanos : duration);
    long lostWeight = lost.get();
    List<String> allNotes = new ArrayList<>(notes);
    return names -> {
      Definitions.Builder definitions = new Definitions.Builder();
      locations.forEach(definitions::location);
      int[] contexts = stacks.define(definitions, names);
      samples.translate(contexts, epoch);
      allNotes.addAll(names.notes());
      Header header =
          new Header(
              id,
              generator,
              epoch,
              length,
              lostWeight,
              processCpuNanos,
              reason,
              allNotes,
              Host.NAME,
              Host.PID,
              Host.VM);
      return new Recording(header, definitions.build(), samples);
    };
  }
}
