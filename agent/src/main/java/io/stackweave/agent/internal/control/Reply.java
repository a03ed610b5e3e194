package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;

/** A reply on the wire: whether it is a result or a refusal, a length, and the bytes. */
final class Reply {
  private Reply() {}

  static void write(DataOutputStream out, byte[] result) throws IOException {
    write(out, true, result);
  }

  static void refuse(DataOutputStream out, String reason) throws IOException {
    write(out, false, reason.getBytes(UTF_8));
  }

  /** Throws a refusal as an {@link IllegalStateException}. */
  static byte[] read(DataInputStream in) throws IOException {
    boolean result = in.readBoolean();
    int length = in.readInt();
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    if (!result) {
      throw new IllegalStateException(new String(bytes, UTF_8));
    }
    return bytes;
  }

  private static void write(DataOutputStream out, boolean result, byte[] bytes) throws IOException {
    out.writeBoolean(result);
    out.writeInt(bytes.length);
    // In pieces, because a channel copies each write whole into native memory, and keeps that.
    for (int at = 0; at < bytes.length; at += 1 << 16) {
      out.write(bytes, at, Math.min(1 << 16, bytes.length - at));
    }
    out.flush();
  }
}
