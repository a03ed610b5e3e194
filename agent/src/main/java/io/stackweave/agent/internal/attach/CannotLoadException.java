package io.stackweave.agent.internal.attach;

import java.io.IOException;

/** The module cannot be loaded into a JVM, or should not be. That JVM is unharmed. */
public final class CannotLoadException extends IOException {
  public static final String START_WITH_AGENT =
      "start the JVM with -javaagent:stackweave-agent.jar=command-socket";

  private static final long serialVersionUID = 1;

  private final String reason;
  private final String cure;

  /** Each is a sentence without its full stop. The cure is empty if the reason has it. */
  public CannotLoadException(String reason, String cure) {
    super(cure.isEmpty() ? reason : reason + ". " + cure);
    this.reason = reason;
    this.cure = cure;
  }

  public String reason() {
    return reason;
  }

  /** What would let the module load. */
  public String cure() {
    return cure;
  }
}
