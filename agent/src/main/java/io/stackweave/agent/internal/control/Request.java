package io.stackweave.agent.internal.control;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What the command line asks of the module; a connection carries one. The first {@link Reply} comes
 * at once and is empty, and the second is the answer.
 *
 * @param argument for {@code PROBE}, the path of a socket; for {@code RECENT}, the options of a
 *     profile, whose duration is how far back to go
 */
public record Request(Kind kind, String argument) {

  private static final int PROTOCOL = 3;

  /** The command. */
  public enum Kind {
    STATUS,
    PROBE,
    RECENT
  }

  static Request read(DataInputStream in) throws IOException {
    if (in.readInt() != PROTOCOL) {
      throw new IllegalStateException(
          "The JVM runs another version of Stackweave; use the jar that it has loaded");
    }
    String kind = in.readUTF();
    for (Kind known : Kind.values()) {
      if (known.name().equals(kind)) {
        return new Request(known, in.readUTF());
      }
    }
    throw new IllegalStateException(
        "The JVM runs an older Stackweave, which lacks this command; restart it with this jar");
  }

  void write(DataOutputStream out) throws IOException {
    out.writeInt(PROTOCOL);
    out.writeUTF(kind.name());
    out.writeUTF(argument);
    out.flush();
  }
}
