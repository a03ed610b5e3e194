package io.stackweave.internal.probe;

import io.stackweave.Settings;
import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.all.Architectures;
import io.stackweave.internal.probe.jna.NativeLinker;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads another process through tracer.c; the offsets are those of {@code struct trace}. Any thread
 * may read memory. Copies are for one thread at a time: plan, copy, then take the results.
 */
public final class Tracer {
  /** The values of errno that mean something to a caller. */
  public static final int DENIED = 1, GONE = 3, NO_SUCH_CALL = 38;

  /** The most words that are read with a stack. */
  public static final int MAX_WORDS = 32;

  private static final int LOW = 0, TOP = 8, RED_ZONE = 16, LIMIT = 24, UNKNOWN_BYTES = 32;
  private static final int SP_INDEX = 40, WORD_COUNT = 48, ADDRESSES = 56, WORDS = 312;
  private static final int REGISTERS = 568, STACK_START = 1080, STACK_LENGTH = 1088, STACK = 1096;
  private static final int PATIENCE_SECONDS = 2;

  static {
    // Bound here, so that a JVM which only hosts the probe never pays for them.
    try (NativeLinker.Library probe =
        NativeFiles.open(Settings.empty(), Architectures.ofThisProcess())) {
      probe.bind(Tracer.class);
    }
  }

  private final int pid;
  private final Architecture architecture;
  private final ByteBuffer trace;
  private final long traceAddress;

  /**
   * Touches nothing yet. The probe must be loaded.
   *
   * @param stackLimit the most bytes of a stack to copy
   * @param unknownStackBytes how many to copy of a stack whose top is not known
   */
  public Tracer(int pid, Architecture architecture, int stackLimit, int unknownStackBytes) {
    this.pid = pid;
    this.architecture = architecture;
    trace =
        ByteBuffer.allocateDirect(STACK + architecture.redZone() + stackLimit)
            .order(ByteOrder.nativeOrder())
            .putLong(RED_ZONE, architecture.redZone())
            .putLong(LIMIT, stackLimit)
            .putLong(UNKNOWN_BYTES, unknownStackBytes)
            .putLong(
                SP_INDEX,
                architecture.kernel().offsetOf(architecture.registers().sp()) / Long.BYTES);
    traceAddress = Probe.addressOf(trace);
  }

  /** Names the words to read with the next stack, and that stack's bounds if they are known. */
  public void plan(long[] addresses, long stackLow, long stackTop) {
    trace.putLong(LOW, stackLow).putLong(TOP, stackTop).putLong(WORD_COUNT, addresses.length);
    longsAt(ADDRESSES, WORDS).asLongBuffer().put(addresses);
  }

  /** Stops a thread for as long as the copy takes. Returns 0, or an errno. */
  public int copyStopping(int tid) {
    return processTrace(tid, traceAddress, PATIENCE_SECONDS);
  }

  /** Copies a thread that sleeps, and does not notice. */
  public void copySleeping(int tid, long sp) {
    processCopy(tid, traceAddress, sp);
  }

  /** After {@link #copyStopping}, in the order of {@link Architecture#registers}. */
  public long[] registers() {
    return architecture.kernel().registers(longsAt(REGISTERS, STACK_START));
  }

  public long[] words() {
    long[] words = new long[(int) trace.getLong(WORD_COUNT)];
    longsAt(WORDS, REGISTERS).asLongBuffer().get(words);
    return words;
  }

  public long stackStart() {
    return trace.getLong(STACK_START);
  }

  public byte[] stack() {
    byte[] stack = new byte[(int) trace.getLong(STACK_LENGTH)];
    trace.get(STACK, stack);
    return stack;
  }

  private static native void processCopy(int tid, long trace, long sp);

  private static native int processTrace(int tid, long trace, int patienceSeconds);

  private ByteBuffer longsAt(int from, int to) {
    return trace.slice(from, to - from).order(ByteOrder.nativeOrder());
  }
}
