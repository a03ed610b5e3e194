package io.stackweave.internal.probe;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Reads trace and span ids, which OpenTelemetry gives only as text. It runs whenever a span is made
 * current, so it takes eight digits at a time: one by one they cost five times as much.
 */
final class HexIds {
  private static final VarHandle EIGHT =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private HexIds() {}

  /** Reads 16 digits that are known to be valid. */
  static long read(byte[] digits, int from) {
    return pack((long) EIGHT.get(digits, from)) << 32 | pack((long) EIGHT.get(digits, from + 8));
  }

  private static long pack(long digits) {
    // A letter has bit 6 set, and its low four bits are nine short of its value.
    long nibbles = (digits & 0x0f0f0f0f0f0f0f0fL) + 9 * (digits >>> 6 & 0x0101010101010101L);
    long bytes = (nibbles | nibbles >>> 4) & 0x00ff00ff00ff00ffL;
    long pairs = (bytes | bytes >>> 8) & 0x0000ffff0000ffffL;
    return (pairs | pairs >>> 16) & 0xffffffffL;
  }
}
