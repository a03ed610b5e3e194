package io.stackweave.internal.sampling;

import io.stackweave.internal.javathreads.JavaThread;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.target.SampleRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The threads in the probe's table, with what Java knows of them. For the walker's thread. */
public final class ThreadCatalog {
  private static final int FIELDS = 4;

  private final LiveProcess process;
  private final ProbeCalls probe;
  private @Nullable KnownThread[] bySlot = new KnownThread[64];
  private final Map<Integer, KnownThread> retired = new HashMap<>();
  private long[] listing = new long[64 * FIELDS];

  ThreadCatalog(LiveProcess process) {
    this.process = process;
    probe = process.probe();
  }

  /** A thread that is alive, and its Java object if it has one. */
  public record Listed(KnownThread thread, @Nullable JavaThread java) {}

  KnownThread of(SampleRecord record) {
    return of(record.slot(), record.serial(), record.tid(), record.javaId());
  }

  /** Finds the threads anew, and reads their names. It takes no safepoint. */
  List<Listed> refresh() {
    probe.threadsScan(1);
    int count;
    while ((count = probe.threadsList(listing)) > listing.length / FIELDS) {
      listing = new long[2 * count * FIELDS];
    }
    Map<Long, JavaThread> javaThreads = process.threads().platform();
    int identified = 0;
    for (int at = 0; at < count * FIELDS; at += FIELDS) {
      identified += listing[at + 3] == 0 ? 0 : 1;
    }
    // The probe reads no ids while the JVM is paused, which one that is short of heap mostly is.
    Map<Integer, JavaThread> byTid =
        identified < javaThreads.size() ? process.threads().platformByTid() : Map.of();
    List<Listed> threads = new ArrayList<>(count);
    for (int at = 0; at < count * FIELDS; at += FIELDS) {
      KnownThread thread =
          of((int) listing[at], (int) listing[at + 1], (int) listing[at + 2], listing[at + 3]);
      JavaThread java =
          listing[at + 3] == 0 ? byTid.get(thread.tid) : javaThreads.get(listing[at + 3]);
      if (java != null) {
        thread.describe(java.id(), java.name(), java.isDaemon(), java.priority());
      }
      thread.forgetKernelName();
      threads.add(new Listed(thread, java));
    }
    return threads;
  }

  @SuppressWarnings("ReferenceEquality") // A thread has one object.
  private KnownThread of(int slot, int serial, int tid, long javaId) {
    KnownThread thread = inSlot(slot, serial, tid);
    if (javaId == thread.javaId || javaId == 0 || thread.javaId == 0) {
      return thread;
    }
    if (javaId < thread.javaId) {
      return Objects.requireNonNullElse(thread.before, thread);
    }
    KnownThread next = thread.attachedAgain(javaId);
    if (bySlot[slot] == thread) {
      bySlot[slot] = next;
    } else {
      retired.put(serial, next);
    }
    return next;
  }

  private KnownThread inSlot(int slot, int serial, int tid) {
    if (slot >= bySlot.length) {
      bySlot = Arrays.copyOf(bySlot, 2 * slot);
    }
    KnownThread thread = bySlot[slot];
    if (thread == null || thread.serial != serial) {
      KnownThread last = thread;
      thread = new KnownThread(slot, serial, tid, process.files());
      // The ring may still hold records of a slot's last thread when a listing has shown its next.
      if (last != null && last.serial - serial > 0) {
        return Objects.requireNonNullElse(retired.putIfAbsent(serial, thread), thread);
      }
      if (last != null) {
        // A ring that never empties must not make this grow without end.
        if (retired.size() >= ProbeCalls.MAX_THREADS / 8) {
          retired.clear();
        }
        retired.put(last.serial, last);
      }
      bySlot[slot] = thread;
    }
    return thread;
  }

  boolean hasRetired() {
    return !retired.isEmpty();
  }

  /** Called when the ring is empty. */
  void dropRetired() {
    retired.clear();
  }
}
