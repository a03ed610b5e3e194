package io.stackweave.agent.internal.runtime;

import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/**
 * The logger that the jar's build gives JNA and Caffeine. It passes on their warnings and errors,
 * and asks the JVM for a logger only then.
 */
public final class LibraryLog implements System.Logger {
  private final String name;

  private LibraryLog(String name) {
    this.name = name;
  }

  public static LibraryLog getLogger(String name) {
    return new LibraryLog(name);
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public boolean isLoggable(Level level) {
    return level.getSeverity() >= Level.WARNING.getSeverity();
  }

  /** As in java.util.logging, which JNA was compiled against. */
  public void log(Level level, String format, @Nullable Object parameter) {
    log(level, (ResourceBundle) null, format, new Object[] {parameter});
  }

  @Override
  public void log(Level level, @Nullable ResourceBundle bundle, String message, Throwable thrown) {
    if (isLoggable(level)) {
      System.getLogger(name).log(level, bundle, message, thrown);
    }
  }

  @Override
  public void log(Level level, @Nullable ResourceBundle bundle, String format, Object... values) {
    if (isLoggable(level)) {
      System.getLogger(name).log(level, bundle, format, values);
    }
  }
}
