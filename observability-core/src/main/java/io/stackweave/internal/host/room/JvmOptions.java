package io.stackweave.internal.host.room;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * The text of the JVM's options. The management beans know them better, but loading those takes
 * time, and the very memory that is in question.
 */
final class JvmOptions {
  private static final String TEXT = read();

  private JvmOptions() {}

  static boolean mention(String flag) {
    return TEXT.contains(flag);
  }

  /** Whether they may be incomplete: more are in a file, or the java launcher is not in use. */
  static boolean incomplete() {
    return mention("\0@")
        || mention("-XX:VMOptionsFile")
        || mention("-XX:Flags")
        || !TEXT.split("\0", 2)[0].endsWith("java");
  }

  private static String read() {
    StringBuilder text = new StringBuilder(KernelFiles.read(Path.of("/proc/self/cmdline")));
    for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      text.append('\0').append(Objects.toString(System.getenv(variable), "").replace(' ', '\0'));
    }
    return text.toString();
  }
}
