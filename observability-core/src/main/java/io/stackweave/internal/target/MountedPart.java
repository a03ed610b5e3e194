package io.stackweave.internal.target;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** A view of record.h's {@code struct mounted_part}: what a sample has of a virtual thread. */
public final class MountedPart {
  private static final int NAME_BYTES = 4, CODER = 6, CUT = 7, HEADER = 8;
  private static final int LATIN_1 = 0, UTF_16 = 1;

  private final ByteBuffer bytes;
  private final int at;

  private MountedPart(ByteBuffer bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  /** Null if it does not fit in the buffer, as in a damaged file. */
  static @Nullable MountedPart at(ByteBuffer bytes, int at) {
    MountedPart part = new MountedPart(bytes, at);
    long room = (long) bytes.capacity() - at - HEADER;
    return room >= 0 && part.frozenBytes() >= 0 && part.frozenBytes() <= room - part.nameBytes()
        ? part
        : null;
  }

  public FrozenStack frozen() {
    return new FrozenStack(
        bytes.slice(at + HEADER, frozenBytes()).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer(),
        bytes.get(at + CUT) != 0);
  }

  /** Empty for an unnamed thread; null if it could not be read. */
  public @Nullable String name() {
    byte[] text = new byte[nameBytes()];
    bytes.get(end() - text.length, text);
    return switch (bytes.get(at + CODER)) {
      case LATIN_1 -> new String(text, StandardCharsets.ISO_8859_1);
      case UTF_16 -> new String(text, StandardCharsets.UTF_16LE);
      default -> null;
    };
  }

  /** The bytes of a part that has only the name. */
  byte[] withoutFrames() {
    byte[] part = new byte[HEADER + nameBytes()];
    bytes.get(at + NAME_BYTES, part, NAME_BYTES, HEADER - NAME_BYTES);
    bytes.get(end() - nameBytes(), part, HEADER, nameBytes());
    return part;
  }

  int end() {
    return at + HEADER + frozenBytes() + nameBytes();
  }

  private int frozenBytes() {
    return bytes.getInt(at);
  }

  private int nameBytes() {
    return bytes.getChar(at + NAME_BYTES);
  }
}
