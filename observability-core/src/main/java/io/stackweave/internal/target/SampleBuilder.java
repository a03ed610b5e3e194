package io.stackweave.internal.target;

import io.stackweave.internal.arch.Architecture;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes a {@link SampleRecord}, for the targets whose samples do not come from the probe. */
public final class SampleBuilder {
  private final ByteBuffer bytes;

  public SampleBuilder(Architecture architecture, long stackStart, byte[] stack) {
    bytes =
        ByteBuffer.allocate(SampleRecord.STACK_AT + stack.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(SampleRecord.MACHINE_AT, architecture.elfMachine())
            .putLong(SampleRecord.WEIGHT_AT, 1)
            .putLong(SampleRecord.CPU_TIME_AT, -1)
            .putLong(SampleRecord.CALL_AT, -1)
            .putLong(SampleRecord.STACK_START_AT, stackStart)
            .putLong(SampleRecord.STACK_LENGTH_AT, stack.length)
            .put(SampleRecord.STACK_AT, stack);
  }

  public SampleBuilder register(int number, long value) {
    long known = bytes.getLong(SampleRecord.KNOWN_REGISTERS_AT);
    bytes.putLong(SampleRecord.KNOWN_REGISTERS_AT, known | 1L << number);
    bytes.putLong(SampleRecord.REGISTERS_AT + 8 * number, value);
    return this;
  }

  public SampleBuilder stamp(int counter, long value) {
    bytes.putLong(SampleRecord.STAMPS_AT + 8 * counter, value);
    return this;
  }

  public SampleBuilder anchor(long sp, long pc, long fp) {
    int at = SampleRecord.ANCHOR_AT;
    bytes.putLong(at, sp).putLong(at + 8, pc).putLong(at + 16, fp);
    return this;
  }

  public SampleBuilder states(int javaState, int osState) {
    bytes.putInt(SampleRecord.STATES_AT, javaState).putInt(SampleRecord.STATES_AT + 4, osState);
    return this;
  }

  public SampleBuilder blocked(boolean blocked) {
    return flag(SampleRecord.BLOCKED, blocked);
  }

  public SampleBuilder cut(boolean cut) {
    return flag(SampleRecord.CUT, cut);
  }

  public SampleBuilder badPc(boolean bad) {
    return flag(SampleRecord.BAD_PC, bad);
  }

  /** The time is on the clock of {@link System#nanoTime}, and no later than the copy. */
  public SampleRecord build(int tid, long time) {
    bytes.putInt(SampleRecord.TID_AT, tid).putLong(SampleRecord.TIME_AT, time);
    return SampleRecord.of(bytes.array());
  }

  private SampleBuilder flag(int flag, boolean on) {
    bytes.putInt(SampleRecord.FLAGS_AT, bytes.getInt(SampleRecord.FLAGS_AT) | (on ? flag : 0));
    return this;
  }
}
