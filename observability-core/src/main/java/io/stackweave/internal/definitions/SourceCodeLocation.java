package io.stackweave.internal.definitions;

/**
 * A place in source code.
 *
 * @param file a Java file's name, a native file's path, or empty
 * @param line 0 if unknown, or {@link #NATIVE_METHOD}
 */
public record SourceCodeLocation(String file, int line) {
  /** The line of a Java method that is declared {@code native}, as in {@link StackTraceElement}. */
  public static final int NATIVE_METHOD = -2;

  public static final SourceCodeLocation UNKNOWN = new SourceCodeLocation("", 0);

  /** What a Java stack trace has between the parentheses. */
  public String inStackTrace() {
    if (line == NATIVE_METHOD) {
      return "Native Method";
    }
    return file.isEmpty() ? "Unknown Source" : line > 0 ? file + ":" + line : file;
  }
}
