package io.stackweave.internal.host.room;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Reads /proc and /sys, where a sandbox may leave out any file or line. */
public final class KernelFiles {
  public static final long ABSENT = -1;

  private KernelFiles() {}

  /** Empty if it cannot be read. */
  public static String read(Path file) {
    try (InputStream in = new FileInputStream(file.toFile())) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException unreadable) {
      return "";
    }
  }

  /**
   * The number that follows a label at the start of a line. It is {@link #ABSENT} for anything
   * else, such as "max" and "unlimited".
   */
  public static long number(String text, String label) {
    int line = ("\n" + text).indexOf("\n" + label);
    if (line < 0) {
      return ABSENT;
    }
    int start = line + label.length();
    while (start < text.length() && (text.charAt(start) == ' ' || text.charAt(start) == '\t')) {
      start++;
    }
    int end = start;
    while (end < text.length() && Character.isDigit(text.charAt(end))) {
      end++;
    }
    // The first version of control groups spells "no limit" with 19 digits.
    return end == start || end - start > 18 ? ABSENT : Long.parseLong(text, start, end, 10);
  }
}
