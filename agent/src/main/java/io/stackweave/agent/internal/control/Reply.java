package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** What the agent answers: a byte that tells the kind, a length, and so many bytes. */
final class Reply {
  /** Every version of the protocol sends a refusal in the same way. */
  private static final int REFUSAL = 0;

  private static final int DONE = 1, UNAVAILABLE = 2;

  private Reply() {}

  static void write(DataOutputStream out, byte[] content) throws IOException {
    out.write(DONE);
    out.writeInt(content.length);
    out.write(content);
    out.flush();
  }

  /** Fills the buffer with a refusal, cut to fit, and makes it ready to be sent. */
  static ByteBuffer refusal(ByteBuffer into, boolean unavailable, String reason) {
    byte[] text = reason.getBytes(UTF_8);
    int length = Math.min(text.length, into.capacity() - 1 - Integer.BYTES);
    into.clear().put((byte) (unavailable ? UNAVAILABLE : REFUSAL));
    return into.putInt(length).put(text, 0, length).flip();
  }

  /** Throws a refusal as an {@link IllegalStateException} or an {@link UnavailableException}. */
  static byte[] read(DataInputStream in) throws IOException {
    int kind = in.readUnsignedByte();
    int length = in.readInt();
    byte[] content = in.readNBytes(Math.max(0, length));
    if (content.length != length) {
      throw new EOFException();
    }
    return switch (kind) {
      case DONE -> content;
      case UNAVAILABLE -> throw new UnavailableException(new String(content, UTF_8));
      default -> throw new IllegalStateException(new String(content, UTF_8));
    };
  }
}
