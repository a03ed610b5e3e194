package io.stackweave.internal.target;

import java.util.List;

/** The C library that a process runs on. Stackweave knows glibc's loader, mutexes and threads. */
public final class CLibrary {
  public static final String NO_MUSL =
      "This JVM runs on the C library musl, as on Alpine, and Stackweave does not support musl.";

  private CLibrary() {}

  /** Whether a file is glibc's, under today's names or those before 2.34. */
  public static boolean isGlibc(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.equals("libc.so.6")
        || name.startsWith("libc-2.")
        || name.startsWith("libpthread-2.");
  }

  /** Whether a process runs on musl, which is its own loader, given the lines of its maps file. */
  public static boolean isMusl(List<String> maps) {
    for (String line : maps) {
      if (line.contains(" r-xp ")
          && (line.contains("/ld-musl-") || line.endsWith("-musl/libc.so"))) {
        return true;
      }
    }
    return false;
  }
}
