package io.stackweave.internal.probe;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Tells the signal handler which span is current on each Java thread, virtual ones too. It loads
 * neither JNA nor the probe, and does nothing until the probe is there.
 */
public final class SpanTable {
  /*
   * The table is the probe's, is never freed, and is shared by all class loaders. A thread takes one
   * of the PROBES slots from its id's home on with a compare-and-set, and gives it back when it has no
   * span. Only that thread writes the slot, and it is stopped while a sample reads it, so order is all
   * that is needed: the span id is zero while the trace id changes. With no free slot there is no link.
   * spans.c is the reader.
   */
  static final int BYTES = 1 << 21;
  private static final int SLOT_BYTES = 32;
  private static final int PROBES = 8;
  private static final int TRACE_HIGH = 8;
  private static final int TRACE_LOW = 16;
  private static final int SPAN = 24;
  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private static volatile @Nullable ByteBuffer shared;

  private SpanTable() {}

  static void connect(ByteBuffer table) {
    shared = table;
  }

  /** Sets the calling thread's span. A span id of 0 means none. */
  public static void set(long traceHigh, long traceLow, long span) {
    ByteBuffer table = shared;
    if (table == null) {
      return;
    }
    long thread = Thread.currentThread().getId();
    int slot = find(table, thread, span != 0);
    if (slot < 0) {
      return;
    }
    WORD.setRelease(table, slot + SPAN, 0L);
    if (span == 0) {
      WORD.setRelease(table, slot, 0L);
      return;
    }
    WORD.setRelease(table, slot + TRACE_HIGH, traceHigh);
    WORD.setRelease(table, slot + TRACE_LOW, traceLow);
    WORD.setRelease(table, slot + SPAN, span);
  }

  private static int find(ByteBuffer table, long thread, boolean claim) {
    // Homes lie a cache line apart, so that threads with neighbouring ids do not share one.
    int home = (int) thread * 2 * SLOT_BYTES;
    for (int i = 0; i < PROBES; i++) {
      int slot = (home + i * SLOT_BYTES) & (BYTES - 1);
      if ((long) WORD.get(table, slot) == thread) {
        return slot;
      }
    }
    for (int i = 0; claim && i < PROBES; i++) {
      int slot = (home + i * SLOT_BYTES) & (BYTES - 1);
      if (WORD.compareAndSet(table, slot, 0L, thread)) {
        return slot;
      }
    }
    return -1;
  }
}
