package io.stackweave.agent.internal.control;

import io.stackweave.internal.walker.Place;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The connection to the command that waits for a capture.
 *
 * @param in null if the command can no longer be heard, as when this JVM is exiting
 */
public record CommandLink(@Nullable DataInputStream in, DataOutputStream out) {
  /** Names native frames by asking the command, and with this JVM's own names where that fails. */
  public Place.NativeNames names(String symbolsPath, Place.NativeNames own) {
    return in == null ? own : new NamesFromCommand(in, out, symbolsPath, own);
  }
}
