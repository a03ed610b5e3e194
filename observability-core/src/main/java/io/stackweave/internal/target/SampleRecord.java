package io.stackweave.internal.target;

import io.stackweave.internal.arch.Architecture;
import io.stackweave.internal.arch.RegisterLayout;
import io.stackweave.internal.arch.Registers;
import io.stackweave.internal.arch.StackCopy;
import io.stackweave.internal.arch.all.Architectures;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** A movable view of one record, as record.h lays it out. */
public final class SampleRecord implements StackCopy {
  /** Of a stack's layout, which saved thread contexts carry. */
  public static final int VERSION = 2;

  /** What every record begins with. A record's size is a multiple of it. */
  public static final int HEADER_BYTES = 64;

  /** Types of record. */
  public static final int STACK = 1, REPEAT = 2, SILENT = 3;

  /** Types that bracket a stall's stacks. They are of no thread, and their weight is a time. */
  public static final int STALL_BEGAN = 5, STALL_ENDED = 6;

  /** The name that a thread has in its records from here on. */
  public static final int NAME = 4;

  /** The counters whose values a sample is stamped with. */
  public static final int CODE = 0,
      CLASSES = 1,
      REDEFINITIONS = 2,
      COMPILATIONS = 3,
      LIBRARIES = 4,
      STAMP_COUNT = 5;

  public static final int MACHINE_AT = 188;
  public static final int KNOWN_REGISTERS_AT = 192;
  public static final int CALL_AT = 200;
  public static final int REGISTERS_AT = 256;
  public static final int STACK_AT = REGISTERS_AT + 8 * RegisterLayout.MAX_COUNT;

  static final int TID_AT = 16, TIME_AT = 32, WEIGHT_AT = 40, CPU_TIME_AT = 56, STAMPS_AT = 64;
  static final int ANCHOR_AT = 136, STATES_AT = 160, STACK_START_AT = 168, STACK_LENGTH_AT = 176;
  static final int FLAGS_AT = 184;
  static final int BLOCKED = 1, CUT = 2, MOUNTED = 4;

  /** Never set by the probe. */
  static final int BAD_PC = 1 << 30;

  private final ByteBuffer bytes;
  private final IntToLongFunction registerValues = this::register;

  private int at;
  private long stackStart;
  private long lastWord;

  public SampleRecord(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /** A view of what {@link #toBytes} gave, whose content need not be sound. */
  public static SampleRecord of(byte[] saved) {
    if (saved.length < STACK_AT) {
      throw new IllegalArgumentException(
          "A thread context has at least " + STACK_AT + " bytes, and this has " + saved.length);
    }
    SampleRecord record = new SampleRecord(ByteBuffer.wrap(saved).order(ByteOrder.LITTLE_ENDIAN));
    record.bytes.putShort(12, (short) STACK);
    record.moveTo(0);
    return record;
  }

  public void moveTo(int offset) {
    at = offset;
    if (type() == STACK && bytes.capacity() - at >= STACK_AT) {
      stackStart = int64(STACK_START_AT);
      lastWord =
          Math.max(0, Math.min(int64(STACK_LENGTH_AT), (long) bytes.capacity() - at - STACK_AT))
              - Long.BYTES;
    }
  }

  public byte[] toBytes() {
    MountedPart mounted = mounted();
    byte[] copy =
        new byte[mounted == null ? (int) (STACK_AT + lastWord + Long.BYTES) : mounted.end() - at];
    bytes.get(at, copy);
    return copy;
  }

  public int size() {
    return int32(8);
  }

  /** Whether its size covers all that its type has. */
  public boolean isWhole() {
    int size = size();
    return size > 0
        && size % HEADER_BYTES == 0
        && switch (type()) {
          case STACK -> size >= STACK_AT && int64(STACK_LENGTH_AT) <= size - STACK_AT;
          case NAME -> size > HEADER_BYTES && Integer.toUnsignedLong(int32(76)) <= size - 80;
          default -> true;
        };
  }

  public int type() {
    return bytes.getShort(at + 12);
  }

  public int channel() {
    return bytes.getShort(at + 14);
  }

  public int tid() {
    return int32(TID_AT);
  }

  public int serial() {
    return int32(20);
  }

  public int slot() {
    return int32(24);
  }

  /** On the clock of {@link System#nanoTime}. */
  public long time() {
    return int64(TIME_AT);
  }

  public long weight() {
    return int64(WEIGHT_AT);
  }

  public long javaId() {
    return int64(48);
  }

  /** Of a sleeping thread; otherwise -1. */
  public long cpuTime() {
    return int64(CPU_TIME_AT);
  }

  public long stamp(int counter) {
    return int64(STAMPS_AT + 8 * counter);
  }

  public long traceHigh() {
    return int64(104);
  }

  public long traceLow() {
    return int64(112);
  }

  public long span() {
    return int64(120);
  }

  public long virtualThreadId() {
    return int64(128);
  }

  /** What was copied from the heap for that thread, if anything. Good until the view moves. */
  public @Nullable MountedPart mounted() {
    return (int32(FLAGS_AT) & MOUNTED) == 0
        ? null
        : MountedPart.at(
            bytes, at + STACK_AT + ((int) (lastWord + 2 * Long.BYTES - 1) & -Long.BYTES));
  }

  /** Empty if that thread has no name; null if there is none, or its name could not be read. */
  public @Nullable String virtualThreadName() {
    MountedPart mounted = virtualThreadId() == 0 ? null : mounted();
    return mounted == null ? null : mounted.name();
  }

  public long anchorSp() {
    return int64(ANCHOR_AT);
  }

  public long anchorPc() {
    return int64(ANCHOR_AT + 8);
  }

  public long anchorFp() {
    return int64(ANCHOR_AT + 16);
  }

  /** HotSpot's JavaThreadState; 0 for a thread that is not Java's. */
  public int javaState() {
    return int32(STATES_AT);
  }

  /** The state in HotSpot's OSThread, for a sleeping thread. */
  public int osState() {
    return int32(STATES_AT + 4);
  }

  /** Whether the thread slept in the kernel, and was copied from outside. */
  public boolean blocked() {
    return (int32(FLAGS_AT) & BLOCKED) != 0;
  }

  /** Whether the stack was longer than the limit. */
  public boolean cut() {
    return (int32(FLAGS_AT) & CUT) != 0;
  }

  /** Whether the thread died because no instruction could be fetched at its pc. */
  public boolean badPc() {
    return (int32(FLAGS_AT) & BAD_PC) != 0;
  }

  /** The processor that it was taken on; empty for a damaged record. */
  public Optional<Architecture> architecture() {
    return Architectures.ofElfMachine(int32(MACHINE_AT));
  }

  /** A bit for each register that has a value. */
  public long knownRegisters() {
    return int64(KNOWN_REGISTERS_AT);
  }

  public void loadInto(Registers registers) {
    registers.load(registerValues, knownRegisters());
  }

  public long register(int number) {
    return int64(REGISTERS_AT + 8 * number);
  }

  /** The copied part of the stack, which ends at {@link #stackEnd}. */
  public byte[] stackBytes() {
    byte[] stack = new byte[stackLength()];
    bytes.get(at + STACK_AT, stack);
    return stack;
  }

  public int stackLength() {
    return (int) (lastWord + Long.BYTES);
  }

  public long stackEnd() {
    return stackStart + lastWord + Long.BYTES;
  }

  @Override
  public boolean holds(long address) {
    long offset = address - stackStart;
    return offset >= 0 && offset <= lastWord;
  }

  @Override
  public long word(long address) {
    return holds(address) ? int64(STACK_AT + (int) (address - stackStart)) : 0;
  }

  /** Of an allocation: the key by which it is followed until it is freed, or 0. */
  public long allocationKey() {
    return int64(size() - 16);
  }

  /** Of an allocation: the signature of its type, or the name of the call. */
  public String allocationName() {
    byte[] name = new byte[(int) int64(size() - 8)];
    bytes.get(at + size() - 16 - name.length, name);
    return new String(name, StandardCharsets.UTF_8);
  }

  /** A copy that outlives the ring's record. It has all but the stack. */
  public SampleRecord withoutStack() {
    MountedPart mounted = mounted();
    byte[] name = mounted == null ? new byte[0] : mounted.withoutFrames();
    ByteBuffer copy = ByteBuffer.allocate(STACK_AT + name.length).order(ByteOrder.LITTLE_ENDIAN);
    copy.put(0, bytes, at, STACK_AT).putLong(STACK_LENGTH_AT, 0).put(STACK_AT, name);
    return of(copy.array());
  }

  /** Changes a copy from {@link #withoutStack}. */
  public void restate(long time, long weight) {
    bytes.putLong(at + 32, time).putLong(at + 40, weight);
  }

  /** Of a {@link #NAME}, as are the next two. */
  public String threadName() {
    byte[] text = new byte[int32(76)];
    bytes.get(at + 80, text);
    return new String(
        text, int32(72) == 0 ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_16LE);
  }

  public boolean isDaemon() {
    return int32(64) != 0;
  }

  public int priority() {
    return int32(68);
  }

  private int int32(int offset) {
    return bytes.getInt(at + offset);
  }

  private long int64(int offset) {
    return bytes.getLong(at + offset);
  }
}
