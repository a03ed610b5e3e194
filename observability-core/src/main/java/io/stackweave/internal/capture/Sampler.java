package io.stackweave.internal.capture;

import io.stackweave.BusyException;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.Ring;
import io.stackweave.internal.target.SampleRecord;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This client's use of the probe: activates it for as long as a session is open, and hands each
 * record in the ring to its session. For the walker's thread.
 */
final class Sampler {
  /**
   * The ring is emptied this often while code is being unloaded or the ring fills, and ever less
   * often otherwise.
   */
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(160);
  private static final long SCAN_PERIOD = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long FULL_SCAN_PERIOD = TimeUnit.SECONDS.toNanos(5);
  private static final long LONGEST_DRAIN = TimeUnit.MILLISECONDS.toNanos(200);

  /** How long a thread that lost its core inside the handler may keep later records waiting. */
  private static final long LONGEST_WRITE = TimeUnit.SECONDS.toNanos(2);

  private static final long WRITE_PAUSE = TimeUnit.MICROSECONDS.toNanos(500);
  private static final int CLOCK_EVERY = 8;
  private static final long ALERT_TIME = TimeUnit.SECONDS.toNanos(10);
  private static final String NO_SIGNAL =
      "Every real-time signal has a handler or is blocked; free one for Stackweave";

  final Config config;
  final Counters counters;
  final ThreadCatalog catalog = new ThreadCatalog();
  final Walkers walkers;

  private final @Nullable Session[] sessions = new Session[ProbeCalls.CLIENT_CHANNELS];
  private final Consumer<String> problems;
  private volatile @Nullable Ring ring;
  private int firstChannel;
  private long wait = SHORTEST_WAIT;
  private boolean behind;
  private long scannedAt;
  private long fullyScannedAt;
  private long unloadings;
  private long alertUntil;
  private int signal;

  Sampler(Config config, Counters counters, Walkers walkers, Consumer<String> problems) {
    this.config = config;
    this.counters = counters;
    this.walkers = walkers;
    this.problems = problems;
  }

  /** Null while idle. Any thread may ask it how full it is. */
  @Nullable Ring ring() {
    return ring;
  }

  @Nullable Session session(Channel channel) {
    return sessions[channel.index()];
  }

  /** The probe's number for a channel. */
  int number(Channel channel) {
    return firstChannel + channel.index();
  }

  /** Makes the probe ready. It stays so until a tick finds no session. */
  void activate() {
    if (ring == null) {
      int first = ProbeCalls.activate(config.ringBytes(), config.stackBytes());
      if (first < 0) {
        throw first == ProbeCalls.TOO_MANY_CLIENTS
            ? new BusyException(
                "Four other copies of Stackweave in this process are capturing; wait for one to"
                    + " end")
            : new IllegalStateException(
                first == ProbeCalls.NO_MEMORY
                    ? "There is no memory for the ring; lower ring-size"
                    : NO_SIGNAL);
      }
      firstChannel = first;
      ring = new Ring(first);
      scannedAt = fullyScannedAt = System.nanoTime();
    }
    checkSignal();
    walkers.prepare(this);
  }

  void open(Channel channel, Session session, int kind, long intervalNanos) {
    sessions[channel.index()] = session;
    wait = SHORTEST_WAIT;
    ProbeCalls.channelOpen(number(channel), kind, intervalNanos);
  }

  /**
   * Stops a channel's sampling, and delivers what it has left in the ring. Returns when it stopped.
   */
  long close(Channel channel) {
    try {
      makeRoom();
      ProbeCalls.channelClose(number(channel));
      long stoppedAt = System.nanoTime();
      drainAll();
      return stoppedAt;
    } finally {
      sessions[channel.index()] = null;
    }
  }

  /** Delivers a channel's samples up to now, and none after. Returns when that was. */
  long flush(Channel channel) {
    makeRoom();
    long position = ProbeCalls.channelFlush(number(channel));
    long flushedAt = System.nanoTime();
    drainTo(position);
    return flushedAt;
  }

  /** The weights of sleeping threads are about to be written. */
  private void makeRoom() {
    Ring open = Objects.requireNonNull(ring);
    if (open.used() > open.capacity() / 8 * 7) {
      drainTo(open.read() + open.capacity() / 4);
    }
  }

  void endAll() {
    forEachSession(Session::end);
    deactivate();
  }

  /** Stops all sampling without reading the ring, after something that may well happen again. */
  void abandon(Throwable cause) {
    deactivate();
    for (int i = 0; i < sessions.length; i++) {
      Session session = sessions[i];
      sessions[i] = null;
      if (session != null) {
        session.fail(cause);
      }
    }
  }

  /** Does what is due, and returns how long to wait; -1 for as long as nothing is asked of it. */
  long tick() {
    if (ring == null) {
      return -1;
    }
    long now = System.nanoTime();
    long shortest = Long.MAX_VALUE;
    for (Session session : sessions) {
      if (session != null) {
        shortest = Math.min(shortest, session.tick(now) - now);
      }
    }
    if (shortest == Long.MAX_VALUE) {
      deactivate();
      return -1;
    }
    pace(drain(), now);
    maintain(now);
    return behind ? 0 : Math.max(0, Math.min(shortest, wait));
  }

  /** Returns how many bytes it found. It ends in time for other work, whatever is left. */
  long drain() {
    Ring open = Objects.requireNonNull(ring);
    long used = open.used();
    long deadline = System.nanoTime() + LONGEST_DRAIN;
    int count = 0;
    for (SampleRecord record; (record = open.next()) != null; ) {
      deliver(record);
      if (++count % CLOCK_EVERY == 0 && System.nanoTime() - deadline > 0) {
        behind = true;
        return used;
      }
    }
    behind = false;
    if (catalog.hasRetired() && open.used() == 0) {
      catalog.dropRetired();
    }
    return used;
  }

  /** Delivers every record that has been begun, waiting for those that are still being written. */
  void drainAll() {
    drainTo(Objects.requireNonNull(ring).written());
  }

  private void drainTo(long position) {
    Ring open = Objects.requireNonNull(ring);
    for (long waited = 0; waited < LONGEST_WRITE; ) {
      for (SampleRecord record; (record = open.nextBefore(position)) != null; ) {
        deliver(record);
      }
      if (open.read() >= position) {
        return;
      }
      long before = System.nanoTime();
      LockSupport.parkNanos(WRITE_PAUSE);
      waited += System.nanoTime() - before;
    }
    report("A thread stopped inside the signal handler, so some samples came too late.");
  }

  private void deliver(SampleRecord record) {
    if (record.type() >= SampleRecord.STALL_BEGAN) {
      if (session(Channel.STALL) instanceof StallSession stalls) {
        stalls.mark(record);
      }
      return;
    }
    KnownThread thread = catalog.of(record);
    if (record.type() == SampleRecord.THREAD) {
      if (thread.describe(
          record.javaId(),
          record.startedWithName(),
          record.startedAsDaemon(),
          record.startedWithPriority())) {
        forEachSession(session -> session.onNamed(thread));
      }
      return;
    }
    Session session = sessions[record.channel() - firstChannel];
    if (session != null) {
      session.accept(thread, record);
    }
  }

  /** Waking costs as much as several samples, but a sample that waits may outlive its code. */
  private void pace(long usedBytes, long now) {
    long seen = walkers.unloadings();
    if (seen != unloadings) {
      unloadings = seen;
      alertUntil = now + ALERT_TIME;
    }
    boolean hurry =
        usedBytes > config.ringBytes() / 16 || (walkers.takeMetNewCode() && alertUntil - now > 0);
    wait = hurry ? SHORTEST_WAIT : Math.min(LONGEST_WAIT, 2 * wait);
  }

  private void maintain(long now) {
    if (now - scannedAt < SCAN_PERIOD) {
      return;
    }
    scannedAt = now;
    checkSignal();
    // One thread's end hides another's start from the count.
    boolean full = now - fullyScannedAt > FULL_SCAN_PERIOD;
    fullyScannedAt = full ? now : fullyScannedAt;
    ProbeCalls.threadsScan(full ? 1 : 0);
  }

  private void checkSignal() {
    if (ProbeCalls.handlerIntact() == 0 && ProbeCalls.moveSignal() == 0) {
      report(NO_SIGNAL + ".");
    } else if (signal != 0 && signal != ProbeCalls.signal()) {
      report(
          "Another library replaced the handler of signal "
              + signal
              + ", so Stackweave has moved to signal "
              + ProbeCalls.signal()
              + ".");
    }
    signal = ProbeCalls.signal();
  }

  private void report(String problem) {
    problems.accept(problem);
    forEachSession(session -> session.note(problem));
  }

  private void forEachSession(Consumer<Session> action) {
    for (Session session : sessions) {
      if (session != null) {
        action.accept(session);
      }
    }
  }

  private void deactivate() {
    if (ring != null) {
      ring = null;
      ProbeCalls.deactivate(firstChannel);
    }
  }
}
