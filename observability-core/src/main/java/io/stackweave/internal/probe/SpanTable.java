package io.stackweave.internal.probe;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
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
  private static final int SLOT_WORDS = 4;
  private static final int PROBES = 8;
  private static final int TRACE_HIGH = 1;
  private static final int TRACE_LOW = 2;
  private static final int SPAN = 3;
  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** Two views of the table. Only bytes have a compare-and-set; words are several times faster. */
  private record Views(ByteBuffer bytes, LongBuffer words) {}

  private static volatile @Nullable Views shared;

  private SpanTable() {}

  static void connect(ByteBuffer table) {
    shared = new Views(table, table.order(ByteOrder.nativeOrder()).asLongBuffer());
  }

  /** Sets the calling thread's span. A span id of 0 means none. */
  public static void set(long traceHigh, long traceLow, long span) {
    Views table = shared;
    if (table == null) {
      return;
    }
    LongBuffer words = table.words();
    long thread = Thread.currentThread().getId();
    int home = slot(thread, 0);
    int slot = words.get(home) == thread ? home : find(table, thread, span != 0);
    if (slot < 0) {
      return;
    }
    words.put(slot + SPAN, 0);
    VarHandle.releaseFence();
    if (span == 0) {
      words.put(slot, 0);
    } else {
      words.put(slot + TRACE_HIGH, traceHigh).put(slot + TRACE_LOW, traceLow);
      VarHandle.releaseFence();
      words.put(slot + SPAN, span);
    }
    // No store may be put off into the code that runs under the span.
    VarHandle.releaseFence();
  }

  private static int find(Views table, long thread, boolean claim) {
    for (int i = 1; i < PROBES; i++) {
      if (table.words().get(slot(thread, i)) == thread) {
        return slot(thread, i);
      }
    }
    for (int i = 0; claim && i < PROBES; i++) {
      if (WORD.compareAndSet(table.bytes(), slot(thread, i) * Long.BYTES, 0L, thread)) {
        return slot(thread, i);
      }
    }
    return -1;
  }

  /** Homes lie a cache line apart, so that threads with neighbouring ids do not share one. */
  private static int slot(long thread, int probe) {
    return ((2 * (int) thread + probe) * SLOT_WORDS) & (BYTES / Long.BYTES - 1);
  }
}
