package io.stackweave.internal.probe;

import io.stackweave.internal.definitions.SpanLink;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.function.IntToLongFunction;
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

  /**
   * After the slots, for all class loaders alike: how many threads are away from home. While none
   * is, there is one slot to look at.
   */
  private static final int DISPLACED_AT = BYTES;

  static final int SLOT_WORDS = 4;
  private static final int PROBES = 8;
  private static final int TRACE_HIGH = 1;
  private static final int TRACE_LOW = 2;
  static final int SPAN = 3;
  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** Two views of the table. Only bytes have a compare-and-set; words are several times faster. */
  record Views(ByteBuffer bytes, LongBuffer words) {}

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
    long thread = Thread.currentThread().getId();
    int slot = span == 0 ? find(table.words(), thread) : claim(table, thread);
    if (slot >= 0 && span != 0) {
      write(table.words(), slot, traceHigh, traceLow, span);
    } else if (slot >= 0) {
      table.words().put(slot + SPAN, 0);
      VarHandle.releaseFence();
      table.words().put(slot, 0);
      if (slot != slot(thread, 0)) {
        countDisplaced(table, -1);
      }
    }
  }

  /** The span of a thread that does not run, or null. */
  public static @Nullable SpanLink of(long thread) {
    Views table = shared;
    return table == null ? null : of(table.words()::get, thread);
  }

  /** The same in any process's table, given its words by their indexes. */
  public static @Nullable SpanLink of(IntToLongFunction words, long thread) {
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(thread, probe);
      if (words.applyAsLong(slot) == thread) {
        long span = words.applyAsLong(slot + SPAN);
        VarHandle.acquireFence();
        long high = words.applyAsLong(slot + TRACE_HIGH);
        long low = words.applyAsLong(slot + TRACE_LOW);
        VarHandle.acquireFence();
        // It may have woken meanwhile.
        boolean same = words.applyAsLong(slot + SPAN) == span && words.applyAsLong(slot) == thread;
        return span != 0 && same ? new SpanLink(high, low, span) : null;
      }
    }
    return null;
  }

  /** Null until the probe is there. */
  static @Nullable Views views() {
    return shared;
  }

  static void write(LongBuffer words, int slot, long traceHigh, long traceLow, long span) {
    words.put(slot + TRACE_HIGH, traceHigh).put(slot + TRACE_LOW, traceLow);
    VarHandle.releaseFence();
    words.put(slot + SPAN, span);
    // No store may be put off into the code that runs under the span.
    VarHandle.releaseFence();
  }

  static int find(LongBuffer words, long thread) {
    int probe = words.get(DISPLACED_AT / Long.BYTES) == 0 ? 0 : PROBES - 1;
    while (probe > 0 && words.get(slot(thread, probe)) != thread) {
      probe--;
    }
    return probe > 0 || words.get(slot(thread, 0)) == thread ? slot(thread, probe) : -1;
  }

  /** The thread's slot with no span in it, or -1. */
  static int claim(Views table, long thread) {
    int slot = find(table.words(), thread);
    if (slot >= 0) {
      table.words().put(slot + SPAN, 0);
      VarHandle.releaseFence();
      return slot;
    }
    return take(table, thread, 0) ? slot(thread, 0) : claimAway(table, thread);
  }

  private static int claimAway(Views table, long thread) {
    for (int probe = 1; probe < PROBES; probe++) {
      if (take(table, thread, probe)) {
        countDisplaced(table, 1);
        return slot(thread, probe);
      }
    }
    return -1;
  }

  private static void countDisplaced(Views table, long change) {
    long unused = (long) WORD.getAndAdd(table.bytes(), DISPLACED_AT, change);
  }

  private static boolean take(Views table, long thread, int probe) {
    return WORD.compareAndSet(table.bytes(), slot(thread, probe) * Long.BYTES, 0L, thread);
  }

  /** Homes lie a cache line apart, so that threads with neighbouring ids do not share one. */
  private static int slot(long thread, int probe) {
    return ((2 * (int) thread + probe) * SLOT_WORDS) & (BYTES / Long.BYTES - 1);
  }
}
