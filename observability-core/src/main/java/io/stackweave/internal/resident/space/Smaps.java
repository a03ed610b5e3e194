package io.stackweave.internal.resident.space;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A process's smaps file. With thousands of threads it has megabytes, so no line is kept. */
public final class Smaps {
  private static final int MAX_LINE = 32 << 10;
  private static final String DELETED = " (deleted)";

  private final List<Area> areas = new ArrayList<>();
  private final byte[] text = new byte[2 * MAX_LINE];
  private String heading = "";
  private long resident, distinct, swapped, hugeTlb;
  private long pageBytes = Long.MAX_VALUE;

  private Smaps() {}

  public static Smaps read(InputStream in) throws IOException {
    Smaps smaps = new Smaps();
    byte[] text = smaps.text;
    int filled = 0;
    for (int count; (count = in.read(text, filled, text.length - filled)) > 0; ) {
      int start = 0;
      for (int at = filled; at < filled + count; at++) {
        if (text[at] == '\n') {
          smaps.readLine(start, at);
          start = at + 1;
        }
      }
      filled += count - start;
      System.arraycopy(text, start, text, 0, filled);
    }
    smaps.endArea();
    return smaps;
  }

  /** In order of address. */
  public List<Area> areas() {
    return areas;
  }

  public long swappedBytes() {
    return swapped;
  }

  /** Reserved huge pages, which the kernel leaves out of the resident size. */
  public long hugeTlbBytes() {
    return hugeTlb;
  }

  public int pageBytes() {
    return pageBytes == Long.MAX_VALUE ? 4096 : (int) pageBytes;
  }

  private void readLine(int start, int end) {
    if (text[start] < 'A' || text[start] > 'Z') {
      endArea();
      heading = new String(text, start, end - start, StandardCharsets.UTF_8);
    } else if (is(start, end, "Rss:")) {
      resident = bytes(start, end);
    } else if (is(start, end, "Pss:")) {
      distinct = bytes(start, end);
    } else if (is(start, end, "Swap:")) {
      swapped += bytes(start, end);
    } else if (is(start, end, "Private_Hugetlb:") || is(start, end, "Shared_Hugetlb:")) {
      hugeTlb += bytes(start, end);
    } else if (is(start, end, "KernelPageSize:")) {
      pageBytes = Math.min(pageBytes, bytes(start, end));
    }
  }

  private void endArea() {
    String[] fields = heading.split(" ", 6);
    if (fields.length >= 5) {
      int dash = fields[0].indexOf('-');
      long start = Long.parseUnsignedLong(fields[0], 0, dash, 16);
      long end = Long.parseUnsignedLong(fields[0], dash + 1, fields[0].length(), 16);
      String path = fields.length == 5 ? "" : fields[5].stripLeading();
      path = path.endsWith(DELETED) ? path.substring(0, path.length() - DELETED.length()) : path;
      // The file is read in pieces, so a mapping that grew meanwhile may come twice.
      while (start >= 0 && !areas.isEmpty() && areas.get(areas.size() - 1).range().end() > start) {
        areas.remove(areas.size() - 1);
      }
      if (start >= 0) {
        boolean writable = fields[1].charAt(1) == 'w';
        boolean executable = fields[1].charAt(2) == 'x';
        areas.add(new Area(new Range(start, end), writable, executable, path, resident, distinct));
      }
    }
    resident = 0;
    distinct = 0;
  }

  private boolean is(int start, int end, String label) {
    for (int i = 0; i < label.length(); i++) {
      if (start + i >= end || text[start + i] != label.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private long bytes(int start, int end) {
    long kilobytes = 0;
    for (int at = start; at < end; at++) {
      if (text[at] >= '0' && text[at] <= '9') {
        kilobytes = 10 * kilobytes + text[at] - '0';
      }
    }
    return kilobytes << 10;
  }
}
