package io.stackweave.internal.target;

import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pages of a process that are each read twice: first as a rehearsal touches them, and then all
 * again. The values that are the same in both copies stood together at one moment in between. So
 * they can answer many reads that would each have to be fresh, for two system calls a page.
 */
final class SteadyPages {
  private static final int PAGE = 4096, MOST = 512;

  private static final class Page {
    // Spare bytes at the end let any field be read as a whole word.
    final ByteBuffer first = ByteBuffer.allocate(PAGE + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    final ByteBuffer second = ByteBuffer.allocate(PAGE + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    long start;
    boolean isSteady, isGone;
  }

  private final ProcessMemory process;
  private final List<Page> pages = new ArrayList<>();
  private final @Nullable Page[] table = new Page[2 * MOST];
  private @Nullable Page last;
  private int used;
  private boolean rehearses;

  /** What {@link #find} has found. */
  long value;

  SteadyPages(ProcessMemory process) {
    this.process = process;
  }

  void beginRehearsal() {
    Arrays.fill(table, null);
    last = null;
    used = 0;
    rehearses = true;
  }

  void endRehearsal() {
    rehearses = false;
    for (Page page : pages.subList(0, used)) {
      page.isGone = !process.read(page.start, page.second.array(), 0, PAGE);
      page.isSteady = !page.isGone && page.first.equals(page.second);
    }
  }

  boolean rehearses() {
    return rehearses;
  }

  /** Whether it has a number of up to 8 bytes. After the rehearsal, only one that held still. */
  boolean find(long address, int size) {
    int at = (int) address & (PAGE - 1);
    Page page = last != null && last.start == address - at ? last : pageAt(address - at);
    last = page;
    if (page == null || at + size > PAGE) {
      return false;
    }
    long mask = -1L >>> (Long.SIZE - Byte.SIZE * size);
    value = page.first.getLong(at) & mask;
    return rehearses
        || page.isSteady
        || (!page.isGone && value == (page.second.getLong(at) & mask));
  }

  private @Nullable Page pageAt(long start) {
    int slot = (int) (start * 0x9E3779B97F4A7C15L >>> 40) & (table.length - 1);
    for (Page page; (page = table[slot]) != null; slot = (slot + 1) & (table.length - 1)) {
      if (page.start == start) {
        return page;
      }
    }
    if (!rehearses || used == MOST || start <= 0) {
      return null;
    }
    if (used == pages.size()) {
      pages.add(new Page());
    }
    Page page = pages.get(used);
    if (!process.read(start, page.first.array(), 0, PAGE)) {
      return null;
    }
    page.start = start;
    used++;
    table[slot] = page;
    return page;
  }
}
