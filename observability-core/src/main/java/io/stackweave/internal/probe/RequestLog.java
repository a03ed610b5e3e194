package io.stackweave.internal.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.target.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the engine how many traces have begun, and the names of their root spans. It lies behind
 * the {@link SpanTable}, so that every class loader can write it and another process can read it.
 * Names are only added. The ring holds the latest pairs of a trace and a name's number.
 */
public final class RequestLog {
  /** The probe keeps this value there while it has a capture. spans.c has it too, and the size. */
  private static final long WANTED = 0x53575251;

  private static final int WANTED_AT = SpanTable.BYTES + 8;
  private static final int BEGUN_AT = SpanTable.BYTES + 64;
  private static final int MISSED_AT = BEGUN_AT + 8;
  private static final int ENTRY_COUNT_AT = BEGUN_AT + 16;
  private static final int NAME_COUNT_AT = BEGUN_AT + 24;
  private static final int NAMES_AT = BEGUN_AT + 64;
  private static final int NAMES = 256, NAME_BYTES = 128;
  private static final int ENTRIES_AT = NAMES_AT + NAMES * NAME_BYTES;
  private static final int ENTRIES = 1 << 14, ENTRY_BYTES = 16;

  /** The latest traces, by their ids, since two class loaders may both see each. */
  private static final int COUNTED_AT = ENTRIES_AT + ENTRIES * ENTRY_BYTES;

  /** The size of the span table and the log together. */
  public static final int END = COUNTED_AT + ENTRIES * Long.BYTES;

  /** The number of every name that finds no room. */
  public static final int OTHER_NAME = NAMES;

  private static final VarHandle WORD =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private RequestLog() {}

  /** Whether a capture is running in this process. */
  public static boolean isWanted() {
    SpanTable.Views table = SpanTable.views();
    return table != null && (long) WORD.getOpaque(table.bytes(), WANTED_AT) == WANTED;
  }

  /** Counts a trace that has begun, unless another writer has just done so. */
  public static void count(long traceLow) {
    int at = COUNTED_AT + (Long.hashCode(traceLow) & (ENTRIES - 1)) * Long.BYTES;
    if ((long) WORD.getAndSet(bytes(), at, traceLow) != traceLow) {
      long unused = add(BEGUN_AT, 1);
    }
  }

  /** Says that a thread may have entered a trace unseen. */
  public static void miss() {
    long unused = add(MISSED_AT, 1);
  }

  /** Returns the number of a name that is new to the caller. A long one is cut. */
  public static int define(String name) {
    long number = add(NAME_COUNT_AT, 1);
    if (number >= NAMES) {
      return OTHER_NAME;
    }
    ByteBuffer text = ByteBuffer.allocate(NAME_BYTES - 1);
    UTF_8.newEncoder().encode(CharBuffer.wrap(name), text, true);
    bytes().put(NAMES_AT + (int) number * NAME_BYTES, text.array());
    return (int) number;
  }

  public static void publish(long traceLow, int name) {
    long index = add(ENTRY_COUNT_AT, 1);
    int at = entryAt(index);
    WORD.setVolatile(bytes(), at, traceLow);
    WORD.setVolatile(bytes(), at + Long.BYTES, (index + 1) << 16 | name);
  }

  private static long add(int at, long amount) {
    return (long) WORD.getAndAdd(bytes(), at, amount);
  }

  private static ByteBuffer bytes() {
    return Objects.requireNonNull(SpanTable.views()).bytes();
  }

  private static int entryAt(long index) {
    return ENTRIES_AT + (int) (index & (ENTRIES - 1)) * ENTRY_BYTES;
  }

  /** Reads the log of any process. Each method may throw {@code Unreadable}. */
  public static final class Reader {
    private final Memory memory;
    private final long table;
    private final @Nullable String[] names = new String[NAMES];

    /** Takes the address of the span table. */
    public Reader(Memory memory, long table) {
      this.memory = memory;
      this.table = table;
    }

    /** The log's counts at one moment. */
    public record Counts(long begun, long missed, long entries) {}

    public Counts counts() {
      memory.forget();
      return new Counts(
          memory.word(table + BEGUN_AT),
          memory.word(table + MISSED_AT),
          memory.word(table + ENTRY_COUNT_AT));
    }

    /**
     * Gives the name and the trace of some entries; null for {@link #OTHER_NAME}. Returns how many
     * of them have been overwritten.
     */
    public long read(long from, long to, ObjLongConsumer<@Nullable String> entries) {
      // A margin, since the writers go on meanwhile.
      long first = Math.max(from, counts().entries - ENTRIES * 7L / 8);
      for (long index = first; index < Math.min(to, first + ENTRIES); index++) {
        long at = table + entryAt(index);
        long mark = memory.word(at + Long.BYTES);
        if (mark >>> 16 == index + 1) {
          entries.accept(nameOf((int) (mark & 0xffff)), memory.word(at));
        }
      }
      return Math.max(0, Math.min(first, to) - from);
    }

    private @Nullable String nameOf(int number) {
      if (number >= NAMES) {
        return null;
      }
      if (names[number] == null) {
        String text =
            new String(
                memory.bytes(table + NAMES_AT + (long) number * NAME_BYTES, NAME_BYTES), UTF_8);
        names[number] = text.split("\0", 2)[0].replaceAll("\\p{Cc}", " ");
      }
      return names[number];
    }
  }
}
