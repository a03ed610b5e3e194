package io.stackweave.agent.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.internal.definitions.Recording;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** What the agent answers. On the wire, a byte tells the kind. */
public sealed interface Reply
    permits Reply.Heard, Reply.Text, Reply.Recorded, Reply.Archive, NamingQuestion {
  /** Every version of the protocol sends a refusal in the same way. */
  int REFUSAL = 0;

  int TEXT = 1;
  int UNAVAILABLE = 2;
  int RECORDED = 3;
  int ARCHIVE = 4;
  int QUESTION = 5;
  int HEARD = 6;

  /** Comes at once, and shows that the JVM runs. */
  record Heard() implements Reply {}

  /** The status, or the id of a profile that has started. */
  record Text(String text) implements Reply {}

  /** A capture of the agent's own Stackweave. */
  record Recorded(Recording recording) implements Reply {}

  /** A capture of another copy, whose classes the agent cannot use, as a zip of OTF2. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Archive(byte[] zip) implements Reply {}

  static void writeText(DataOutputStream out, String text) throws IOException {
    writeBytes(out, TEXT, text.getBytes(UTF_8));
  }

  static void writeArchive(DataOutputStream out, byte[] zip) throws IOException {
    writeBytes(out, ARCHIVE, zip);
  }

  static void writeRecording(DataOutputStream out, Recording recording) throws IOException {
    out.write(RECORDED);
    new RecordingEncoder(out).write(recording);
  }

  /** Fills the buffer with a refusal, cut to fit, and makes it ready to be sent. */
  static ByteBuffer refusal(ByteBuffer into, boolean unavailable, String reason) {
    byte[] text = reason.getBytes(UTF_8);
    int length = Math.min(text.length, into.capacity() - 1 - Integer.BYTES);
    into.clear().put((byte) (unavailable ? UNAVAILABLE : REFUSAL));
    return into.putInt(length).put(text, 0, length).flip();
  }

  /** Throws a refusal as an {@link IllegalStateException} or an {@link UnavailableException}. */
  static Reply read(DataInputStream in) throws IOException {
    int kind = in.readUnsignedByte();
    return switch (kind) {
      case HEARD -> new Heard();
      case TEXT -> new Text(new String(readBytes(in), UTF_8));
      case RECORDED -> new Recorded(new RecordingDecoder(in).read());
      case ARCHIVE -> new Archive(readBytes(in));
      case QUESTION -> NamingQuestion.read(new WireInput(in));
      case REFUSAL -> throw new IllegalStateException(new String(readBytes(in), UTF_8));
      case UNAVAILABLE -> throw new UnavailableException(new String(readBytes(in), UTF_8));
      default -> throw new IOException("Unknown kind of reply: " + kind);
    };
  }

  private static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }

  private static void writeBytes(DataOutputStream out, int kind, byte[] bytes) throws IOException {
    out.write(kind);
    out.writeInt(bytes.length);
    out.write(bytes);
    out.flush();
  }
}
