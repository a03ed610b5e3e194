package io.stackweave.agent.internal.control;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What the command line asks; a connection carries one. A profile gets two replies: its id when it
 * has started, and its bytes once the client has shut its side of the connection.
 *
 * @param argument the thread globs of a dump, or the options of a profile
 */
public record Request(Kind kind, String argument, String format) {
  private static final int PROTOCOL = 1;

  /** The command. */
  public enum Kind {
    STATUS,
    DUMP,
    PROFILE
  }

  static Request read(DataInputStream in) throws IOException {
    if (in.readInt() != PROTOCOL) {
      throw new IllegalStateException(
          "The JVM runs another version of Stackweave; use the jar that it has loaded");
    }
    return new Request(Kind.valueOf(in.readUTF()), in.readUTF(), in.readUTF());
  }

  void write(DataOutputStream out) throws IOException {
    out.writeInt(PROTOCOL);
    out.writeUTF(kind.name());
    out.writeUTF(argument);
    out.writeUTF(format);
    out.flush();
  }
}
