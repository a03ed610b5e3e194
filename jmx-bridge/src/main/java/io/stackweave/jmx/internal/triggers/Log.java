package io.stackweave.jmx.internal.triggers;

import java.lang.System.Logger.Level;

/**
 * Asks for the logger only when there is something to say, since that starts the host's logging.
 */
final class Log {
  private Log() {}

  static void write(Level level, String message) {
    System.getLogger("io.stackweave.triggers").log(level, message);
  }
}
