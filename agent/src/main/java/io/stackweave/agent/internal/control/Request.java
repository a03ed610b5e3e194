package io.stackweave.agent.internal.control;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What the command line asks; a connection carries one. After {@link Reply.Heard}, a profile gets
 * two replies: its id when it has started, and its recording once the client has sent {@link
 * #FINISH} or hung up. A {@link NamingQuestion} may come before a recording.
 *
 * @param argument the thread globs of a dump, or the options of a profile, whose duration for
 *     {@code RECENT} is how far back to go
 */
public record Request(Kind kind, String argument) {
  static final int FINISH = 1;

  private static final int PROTOCOL = 3;

  /** The command. */
  public enum Kind {
    STATUS,
    DUMP,
    PROFILE,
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
