package io.stackweave.internal.target;

import io.stackweave.internal.arch.all.Architectures;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Version 1 of the sample record, which thread contexts that users have saved may be in. */
public final class FirstRecordLayout {
  public static final int VERSION = 1;
  public static final int STACK_AT = 384;

  private static final int KNOWN_REGISTERS_AT = 188;
  private static final int REGISTERS_AT = 192;
  private static final int CALL_AT = 328;

  private FirstRecordLayout() {}

  /** The same record in today's layout. */
  public static byte[] upgrade(byte[] old) {
    int stackBytes = old.length - STACK_AT;
    int known = ByteBuffer.wrap(old).order(ByteOrder.LITTLE_ENDIAN).getInt(KNOWN_REGISTERS_AT);
    return ByteBuffer.allocate(SampleRecord.STACK_AT + stackBytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(0, old, 0, KNOWN_REGISTERS_AT)
        .putInt(SampleRecord.MACHINE_AT, Architectures.ofFirstRelease().elfMachine())
        .putLong(SampleRecord.KNOWN_REGISTERS_AT, Integer.toUnsignedLong(known))
        .put(SampleRecord.CALL_AT, old, CALL_AT, STACK_AT - CALL_AT)
        .put(SampleRecord.REGISTERS_AT, old, REGISTERS_AT, CALL_AT - REGISTERS_AT)
        .put(SampleRecord.STACK_AT, old, STACK_AT, stackBytes)
        .array();
  }
}
