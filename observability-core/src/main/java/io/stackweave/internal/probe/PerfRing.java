package io.stackweave.internal.probe;

import io.stackweave.Settings;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.probe.jna.NativeLinker;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One of the kernel's counters, for one thread of any process, and the ring that it writes its
 * samples to. The ring is mapped into this process. For one thread; the probe must be loaded.
 */
public final class PerfRing {
  private static final int HEAD = 1024, TAIL = 1032, DATA_OFFSET = 1040, DATA_SIZE = 1048;
  private static final int LOST = 2, SAMPLE = 9;

  /** A chain's entries from here to -1 are no addresses, but tell whose the next ones are. */
  private static final long FIRST_MARKER = -4095;

  static {
    // Bound here, so that a JVM which never counts never pays for them.
    try (NativeLinker.Library probe =
        NativeFiles.open(Settings.empty(), Architectures.ofThisProcess())) {
      probe.bind(PerfRing.class);
    }
  }

  /**
   * What to count, in the terms of {@code perf_event_open}.
   *
   * @param signal what the thread gets for each sample
   */
  public record Request(
      int type, int config, long period, boolean countsKernel, boolean wantsFrames, int signal) {
    private long[] toWords() {
      return new long[] {type, config, period, countsKernel ? 1 : 0, wantsFrames ? 1 : 0, signal};
    }
  }

  /**
   * A moment at which the counter ran over.
   *
   * @param sp with {@code pc}, where the thread stood outside the kernel
   * @param kernelFrames addresses, leaf first
   */
  @SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
  public record Sample(long time, long sp, long pc, long[] kernelFrames) {}

  /** The kernel's refusal of a counter. */
  public static final class Refused extends Exception {
    private static final long serialVersionUID = 1;
    public final int errno;

    Refused(int errno) {
      super("errno " + errno, null, false, false);
      this.errno = errno;
    }
  }

  private final long address;
  private final ByteBuffer control;
  private final ByteBuffer data;
  private long tail;
  private long lost;
  private boolean closed;

  /** Starts counting. The ids are those that this process sees. */
  public PerfRing(Request request, int pid, int tid) throws Refused {
    address = perfOpen(request.toWords(), pid, tid);
    if (address < 0) {
      throw new Refused((int) -address);
    }
    control = Probe.view(address, DATA_SIZE + Long.BYTES).order(ByteOrder.nativeOrder());
    data =
        Probe.view(address + control.getLong(DATA_OFFSET), control.getLong(DATA_SIZE))
            .order(ByteOrder.nativeOrder());
  }

  /** Returns 0 if the kernel would give this counter, and otherwise an errno. It counts nothing. */
  public static int tryOut(Request request, int tid) {
    return perfTry(request.toWords(), tid);
  }

  /**
   * Whether a seccomp filter would end this process for asking.
   *
   * @param mayShareMemory whether the kernel spares a process when one that shares its memory dies
   */
  public static boolean isFatalToAsk(boolean mayShareMemory) {
    return perfIsFatal(mayShareMemory ? 1 : 0) != 0;
  }

  /** Removes the samples up to a time, and returns them, oldest first. */
  public List<Sample> takeUpTo(long time) {
    List<Sample> samples = new ArrayList<>();
    if (closed) {
      return samples;
    }
    long head = control.getLong(HEAD);
    VarHandle.acquireFence();
    while (tail < head) {
      long header = word(0);
      if ((int) header == SAMPLE) {
        if (word(1) - time > 0) {
          break;
        }
        samples.add(sample());
      } else if ((int) header == LOST) {
        lost += word(2);
      }
      tail += Math.max(Long.BYTES, header >>> 48);
    }
    VarHandle.fullFence();
    control.putLong(TAIL, tail);
    return samples;
  }

  /** How many samples the kernel had no room for since the last call. */
  public long takeLost() {
    long taken = lost;
    lost = 0;
    return taken;
  }

  /** Stops counting, and gives the ring's locked memory back. */
  public void close() {
    if (!closed) {
      closed = true;
      perfClose(address);
    }
  }

  private Sample sample() {
    int entries = (int) word(2);
    long[] frames = new long[entries];
    int count = 0;
    for (int i = 0; i < entries; i++) {
      long entry = word(3 + i);
      if (entry < FIRST_MARKER || entry > 0) {
        frames[count++] = entry;
      }
    }
    boolean hasRegisters = word(3 + entries) != 0;
    return new Sample(
        word(1),
        hasRegisters ? word(4 + entries) : 0,
        hasRegisters ? word(5 + entries) : 0,
        Arrays.copyOf(frames, count));
  }

  /** Of the record at the tail, which may wrap around. */
  private long word(int index) {
    return data.getLong((int) ((tail + (long) Long.BYTES * index) % data.capacity()));
  }

  private static native int perfTry(long[] request, int tid);

  /** Returns the ring's address, or minus errno. */
  private static native long perfOpen(long[] request, int pid, int tid);

  private static native void perfClose(long ring);

  private static native int perfIsFatal(int mayShareMemory);
}
