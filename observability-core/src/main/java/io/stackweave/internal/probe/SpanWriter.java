package io.stackweave.internal.probe;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One source of spans for the {@link SpanTable}, which gives valid ids as text. There may be
 * others, in any class loader, so it relies on a slot only while that holds the span which it wrote
 * last.
 */
public final class SpanWriter {
  private static final int TRACE_DIGITS = 32;
  private static final int SPAN_DIGITS = 16;
  private static final int LAST_SPAN = TRACE_DIGITS;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /**
   * For each slot, room for an id's text and then the span written last. They belong to the slot's
   * thread, so no thread-local is needed.
   */
  private final byte[] @Nullable [] notes =
      new byte[SpanTable.BYTES / Long.BYTES / SpanTable.SLOT_WORDS][];

  /** Sets the calling thread's trace and span. */
  public void set(String traceId, String spanId) {
    SpanTable.Views table = SpanTable.views();
    int slot = table == null ? -1 : SpanTable.claim(table, Thread.currentThread().getId());
    if (table != null && slot >= 0) {
      byte[] note = note(slot);
      long span = readSpan(spanId, note);
      copy(traceId, TRACE_DIGITS, note);
      SpanTable.write(
          table.words(), slot, HexIds.read(note, 0), HexIds.read(note, SPAN_DIGITS), span);
    }
  }

  /** Moves to another span of the trace. Returns the one it left, or 0 if it did nothing. */
  public long enter(String spanId) {
    SpanTable.Views table = SpanTable.views();
    int slot = table == null ? -1 : ownSlot(table.words());
    if (table == null || slot < 0) {
      return 0;
    }
    byte[] note = note(slot);
    long left = (long) WORD.get(note, LAST_SPAN);
    table.words().put(slot + SpanTable.SPAN, readSpan(spanId, note));
    VarHandle.releaseFence();
    return left;
  }

  /** Moves back to a span that {@link #enter} left. Returns false if it did nothing. */
  public boolean returnTo(long span) {
    SpanTable.Views table = SpanTable.views();
    int slot = table == null ? -1 : ownSlot(table.words());
    if (table == null || slot < 0) {
      return false;
    }
    WORD.set(note(slot), LAST_SPAN, span);
    table.words().put(slot + SpanTable.SPAN, span);
    VarHandle.releaseFence();
    return true;
  }

  /** The calling thread's slot, or -1 if it has none or another has written it since. */
  private int ownSlot(LongBuffer words) {
    int slot = SpanTable.find(words, Thread.currentThread().getId());
    return slot >= 0 && words.get(slot + SpanTable.SPAN) == (long) WORD.get(note(slot), LAST_SPAN)
        ? slot
        : -1;
  }

  private byte[] note(int slot) {
    byte[] note = notes[slot / SpanTable.SLOT_WORDS];
    if (note == null) {
      note = new byte[LAST_SPAN + Long.BYTES];
      notes[slot / SpanTable.SLOT_WORDS] = note;
    }
    return note;
  }

  private static long readSpan(String spanId, byte[] note) {
    copy(spanId, SPAN_DIGITS, note);
    long span = HexIds.read(note, 0);
    WORD.set(note, LAST_SPAN, span);
    return span;
  }

  /**
   * {@code charAt} is up to three times slower once the application has any text beyond Latin-1.
   */
  @SuppressWarnings("deprecation") // Ids are ASCII, and no other way copies them without garbage.
  private static void copy(String id, int length, byte[] note) {
    id.getBytes(0, length, note, 0);
  }
}
