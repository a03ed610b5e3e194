package io.stackweave.internal.sampling;

import io.stackweave.BusyException;
import io.stackweave.internal.background.Problems;
import io.stackweave.internal.probe.ProbeCalls;
import io.stackweave.internal.probe.Ring;
import io.stackweave.internal.process.LiveProcess;
import io.stackweave.internal.target.SampleRecord;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * This client's use of the probe: activates it, allots its channels, and hands each record in the
 * ring to its channel's receiver. For the walker's thread.
 */
public final class Sampler {
  private static final long SCAN_PERIOD = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long FULL_SCAN_PERIOD = TimeUnit.SECONDS.toNanos(5);
  private static final long LONGEST_DRAIN = TimeUnit.MILLISECONDS.toNanos(200);

  /** How long a thread that lost its core inside the handler may keep later records waiting. */
  private static final long LONGEST_WRITE = TimeUnit.SECONDS.toNanos(2);

  private static final long WRITE_PAUSE = TimeUnit.MICROSECONDS.toNanos(500);
  private static final int CLOCK_EVERY = 8;
  private static final String NO_SIGNAL =
      "Every real-time signal has a handler or is blocked; free one for Stackweave";

  private final long ringBytes;
  private final long stackBytes;
  private final LiveProcess process;
  private final ProbeCalls probe;
  private final ThreadCatalog catalog;
  private final @Nullable Channel[] channels = new Channel[ProbeCalls.CLIENT_CHANNELS];
  private final Problems problems;
  private volatile @Nullable Ring ring;
  private int firstChannel;
  private int lastAllotted;
  private boolean behind;
  private long drainedUpTo;
  private long scannedAt;
  private long fullyScannedAt;
  private int signal;

  public Sampler(LiveProcess process, long ringBytes, long stackBytes, Problems problems) {
    this.process = process;
    probe = process.probe();
    catalog = new ThreadCatalog(process);
    this.ringBytes = ringBytes;
    this.stackBytes = stackBytes;
    this.problems = problems;
  }

  public ProbeCalls probe() {
    return probe;
  }

  /** Null while idle. Any thread may ask it how full it is. */
  public @Nullable Ring ring() {
    return ring;
  }

  /** Makes the probe ready, unless it is. */
  public void activate() {
    if (ring == null) {
      int first = probe.activate(affordableRingBytes(), stackBytes);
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
      ring = new Ring(probe, first);
      probe.threadsTie(process.vmThreads());
      drainedUpTo = scannedAt = fullyScannedAt = System.nanoTime();
    }
    upkeep(false);
  }

  public LiveProcess process() {
    return process;
  }

  /** A ring is resident once it has been full, so it takes at most a quarter of what is free. */
  private long affordableRingBytes() {
    return Math.max(2 * stackBytes, Math.min(ringBytes, process.limits().spareMemory() / 4));
  }

  /** Closes every channel without reading the ring, and gives the ring's memory back. */
  public void deactivate() {
    if (ring != null) {
      ring = null;
      Arrays.fill(channels, null);
      if (!probe.link().isLost()) {
        probe.deactivate(firstChannel);
      }
    }
  }

  /** Finds the threads anew, and reads their names. It takes no safepoint. */
  public List<ThreadCatalog.Listed> listThreads() {
    return catalog.refresh();
  }

  /** Channels are given out in turn, so that a late record finds no new receiver. */
  public Channel allot(Receiver receiver) {
    for (int tried = 0; tried < channels.length; tried++) {
      lastAllotted = (lastAllotted + 1) % channels.length;
      if (channels[lastAllotted] == null) {
        Channel channel = new Channel(this, firstChannel + lastAllotted, receiver);
        channels[lastAllotted] = channel;
        return channel;
      }
    }
    throw new BusyException(channels.length + " captures are running; wait for one to finish");
  }

  /** Returns whether the channel was still allotted. */
  boolean release(Channel channel) {
    int index = channel.number() % channels.length;
    boolean allotted = channel.equals(channels[index]);
    if (allotted) {
      channels[index] = null;
    }
    return allotted;
  }

  /** The weights of sleeping threads are about to be written. */
  void makeRoom() {
    Ring open = Objects.requireNonNull(ring);
    if (open.used() > open.capacity() / 8 * 7) {
      drainTo(open.read() + open.capacity() / 4);
    }
  }

  /** Whether the last {@link #drain} left records behind. */
  public boolean behind() {
    return behind;
  }

  /** The time up to which all samples have been delivered. */
  public long drainedUpTo() {
    return drainedUpTo;
  }

  /** Returns how many bytes it found. It ends in time for other work, whatever is left. */
  public long drain() {
    Ring open = Objects.requireNonNull(ring);
    long began = System.nanoTime();
    for (Channel channel : channels) {
      if (channel != null && probe.link().isRemote()) {
        channel.checkpoint();
      }
    }
    long found = 0;
    long deadline = System.nanoTime() + LONGEST_DRAIN;
    int count = 0;
    for (SampleRecord record; (record = open.next()) != null; ) {
      found += record.size();
      deliver(record);
      if (++count % CLOCK_EVERY == 0 && System.nanoTime() - deadline > 0) {
        behind = true;
        return found;
      }
    }
    behind = false;
    drainedUpTo = began;
    if (catalog.hasRetired() && open.used() == 0) {
      catalog.dropRetired();
    }
    return found;
  }

  /** Delivers every record that has been begun, waiting for those that are still being written. */
  public void drainAll() {
    drainTo(Objects.requireNonNull(ring).written());
  }

  void drainTo(long position) {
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
    if (record.type() == SampleRecord.NAME) {
      name(catalog.of(record), record);
      return;
    }
    Channel channel = channels[record.channel() - firstChannel];
    if (channel == null) {
      return;
    }
    if (record.type() == SampleRecord.STALL_BEGAN || record.type() == SampleRecord.STALL_ENDED) {
      channel.receiver().mark(record);
    } else {
      channel.receiver().accept(catalog.of(record), record);
    }
  }

  /** The thread may be gone before a listing sees it, so its first name describes it. */
  private void name(KnownThread thread, SampleRecord record) {
    thread.sampledAs(record.threadName());
    if (thread.javaId == 0) {
      thread.describe(record.javaId(), record.threadName(), record.isDaemon(), record.priority());
      for (Channel channel : channels) {
        if (channel != null) {
          channel.receiver().onNamed(thread);
        }
      }
    }
  }

  /**
   * Looks for new threads, new signal handlers and a stolen signal, if that is due. Returns whether
   * threads have started.
   */
  public boolean maintain() {
    long now = System.nanoTime();
    if (now - scannedAt < SCAN_PERIOD) {
      return false;
    }
    scannedAt = now;
    // One thread's end hides another's start from the count.
    boolean full = now - fullyScannedAt > FULL_SCAN_PERIOD;
    fullyScannedAt = full ? now : fullyScannedAt;
    return upkeep(full);
  }

  private boolean upkeep(boolean fullScan) {
    ProbeCalls.Upkeep found = probe.maintain(fullScan);
    if (found.threadsUnseen()) {
      probe.threadsTie(process.vmThreads());
    }
    if (found.signal() == 0) {
      report(NO_SIGNAL + ".");
    } else if (signal != 0 && signal != found.signal()) {
      report(
          "Another library replaced the handler of signal "
              + signal
              + ", so Stackweave has moved to signal "
              + found.signal()
              + ".");
    }
    signal = found.signal();
    return found.threadsStarted();
  }

  private void report(String problem) {
    problems.report(problem);
    for (Channel channel : channels) {
      if (channel != null) {
        channel.receiver().note(problem);
      }
    }
  }
}
