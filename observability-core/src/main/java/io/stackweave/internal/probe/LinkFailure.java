package io.stackweave.internal.probe;

import java.util.List;

/**
 * Tells from the words of the dynamic loader, or of JNA, why a library did not load, and the cure.
 */
final class LinkFailure {
  private static final int LINES_QUOTED = 2;

  private record Known(List<String> signs, String advice) {}

  private static final List<Known> KNOWN =
      List.of(
          new Known(
              List.of("Too many open files"),
              "The JVM has no file descriptor to spare. Raise ulimit -n."),
          new Known(
              List.of("Cannot allocate memory", "cannot allocate memory", "cannot map zero-fill"),
              "The JVM has no memory to spare for it. Raise ulimit -v or the container's memory"
                  + " limit."),
          new Known(
              List.of("No space left", "quota exceeded", "File too large"),
              "The temporary directory is full." + NativeFiles.CURE),
          new Known(
              List.of("failed to map segment", "Operation not permitted"),
              "Its folder is most likely mounted noexec." + NativeFiles.CURE),
          new Known(
              List.of(
                  "Read-only file system",
                  "Permission denied",
                  "not writable",
                  "does not exist",
                  "Failed to create temporary file",
                  "NoSuchFileException"),
              "The temporary directory is read-only or missing." + NativeFiles.CURE),
          new Known(
              List.of("GLIBC_", "Error relocating", "ld-linux", "libc.so.6"),
              "This system's C library will not do. Stackweave needs glibc 2.17 or later."),
          new Known(
              List.of("invalid ELF", "wrong ELF", "file too short", "ELF file", "can't load"),
              "The file is damaged, or is for another processor. Extract native-dir again on this"
                  + " machine."),
          new Known(
              List.of("undefined symbol", "Error looking up function"),
              "The file is of another release. Use one release of Stackweave in a process, and"
                  + " extract native-dir again after an upgrade."),
          new Known(
              List.of("incompatible JNA"),
              "Another release of JNA's library was found first. Start the JVM with"
                  + " -Djna.nosys=true, and without jna.boot.library.path."));

  private LinkFailure() {}

  static String explain(Throwable failure) {
    StringBuilder words = new StringBuilder();
    Throwable last = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof IllegalCallerException) {
        return "The JVM denies native access. Start it with --enable-native-access=ALL-UNNAMED.";
      }
      words.append(cause).append('\n');
      last = cause;
    }
    String quoted =
        String.join(
            " ", String.valueOf(last.getMessage()).strip().lines().limit(LINES_QUOTED).toList());
    return "Cannot load a native library (" + quoted + "). " + advice(words.toString());
  }

  private static String advice(String words) {
    for (Known known : KNOWN) {
      if (known.signs().stream().anyMatch(words::contains)) {
        return known.advice();
      }
    }
    return "If that cannot be mended, look from outside with the command line's --outside, which"
        + " loads nothing.";
  }
}
