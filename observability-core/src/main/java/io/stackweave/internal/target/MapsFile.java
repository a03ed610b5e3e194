package io.stackweave.internal.target;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a process's maps file in pieces of whole lines. With thousands of threads, all of it would
 * be an array that makes G1 mark the heap. Only a line feed ends a line.
 */
public final class MapsFile {
  private static final int PIECE = 32 << 10;

  private MapsFile() {}

  /** The lines that bear on modules. */
  public static List<String> read(ProcFolder process) {
    List<String> lines = new ArrayList<>();
    byte[] piece = new byte[PIECE];
    try (InputStream in = process.open("maps")) {
      int filled = 0;
      while ((filled += in.readNBytes(piece, filled, PIECE - filled)) > 0) {
        int end = afterLastLine(piece, filled);
        for (String line : new String(piece, 0, end, StandardCharsets.UTF_8).split("\n", -1)) {
          if (line.indexOf('/') > 0 || line.endsWith("[vdso]")) {
            lines.add(line);
          }
        }
        filled -= end;
        System.arraycopy(piece, end, piece, 0, filled);
      }
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static int afterLastLine(byte[] piece, int filled) {
    int end = filled;
    while (end > 0 && piece[end - 1] != '\n') {
      end--;
    }
    return end == 0 ? filled : end;
  }
}
