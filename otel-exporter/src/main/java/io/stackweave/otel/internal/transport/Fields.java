package io.stackweave.otel.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fields of a protobuf message in a reply. Bytes that are not protobuf have no fields. */
final class Fields {
  private final Map<Long, Long> numbers = new HashMap<>();
  private final Map<Long, List<ByteBuffer>> delimited = new HashMap<>();
  private boolean wellFormed = true;

  Fields(byte[] message) {
    this(ByteBuffer.wrap(message));
  }

  private Fields(ByteBuffer message) {
    try {
      while (message.hasRemaining()) {
        readField(message);
      }
    } catch (BufferUnderflowException | IllegalArgumentException notProtobuf) {
      numbers.clear();
      delimited.clear();
      wellFormed = false;
    }
  }

  boolean wellFormed() {
    return wellFormed;
  }

  long number(long field) {
    return numbers.getOrDefault(field, 0L);
  }

  String text(long field) {
    return UTF_8.decode(first(field)).toString();
  }

  Fields message(long field) {
    return new Fields(first(field));
  }

  List<Fields> messages(long field) {
    return delimited.getOrDefault(field, List.of()).stream()
        .map(value -> new Fields(value.duplicate()))
        .toList();
  }

  private ByteBuffer first(long field) {
    return delimited.getOrDefault(field, List.of(ByteBuffer.allocate(0))).get(0).duplicate();
  }

  private void readField(ByteBuffer in) {
    long tag = varint(in);
    long field = tag >>> 3;
    switch ((int) (tag & 7)) {
      case 0 -> numbers.put(field, varint(in));
      case 1 -> take(in, Long.BYTES);
      case 2 ->
          delimited.computeIfAbsent(field, unused -> new ArrayList<>()).add(take(in, varint(in)));
      case 5 -> take(in, Integer.BYTES);
      default -> throw new IllegalArgumentException("unknown wire type");
    }
  }

  private static ByteBuffer take(ByteBuffer in, long length) {
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    ByteBuffer value = in.slice(in.position(), (int) length);
    in.position(in.position() + (int) length);
    return value;
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("endless varint");
  }
}
