package io.stackweave.internal.vitals.jvm;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * The counters that jstat shows, read where the VM keeps them. So it makes no difference whether
 * that memory is also a file. The layout is trusted no more than any other of the process's.
 */
final class PerfCounters {
  static final long ABSENT = -1;

  private static final int MAGIC = 0xc0c0feca;
  private static final int FIRST_ENTRY_AT = 24, COUNT_AT = 28;
  private static final int NAME_AT = 4, DATA_AT = 16;
  private static final int MAX_ENTRIES = 4096, MAX_BYTES = 2 << 20, MAX_TEXT = 128;

  private final Memory memory;
  private final Map<String, Long> addresses = new HashMap<>();
  private long start;
  private ByteBuffer copy = ByteBuffer.allocate(0);

  /** It has none with {@code -XX:-UsePerfData}, or if their memory is not in a core file. */
  PerfCounters(Memory memory, long startAt) {
    this.memory = memory;
    try {
      start = startAt == 0 ? 0 : memory.word(startAt);
      if (start != 0 && memory.i32(start) == MAGIC) {
        index();
        refresh();
      }
    } catch (Unreadable notThere) {
      addresses.clear();
    }
  }

  private void index() {
    long entry = start + Unreadable.within(memory.i32(start + FIRST_ENTRY_AT), 0, MAX_BYTES);
    for (int left = Unreadable.within(memory.i32(start + COUNT_AT), 0, MAX_ENTRIES);
        left > 0;
        left--) {
      int length = Unreadable.within(memory.i32(entry), DATA_AT, MAX_BYTES);
      String name = memory.text(entry + memory.i32(entry + NAME_AT));
      if (!name.contains(".agetable.") && !name.contains(".policy.")) {
        addresses.put(name, entry + Unreadable.within(memory.i32(entry + DATA_AT), 0, length));
      }
      entry += length;
    }
    // With spare bytes, so that even a damaged last entry has a whole word.
    int size = Unreadable.within(entry - start, 0, MAX_BYTES) + Long.BYTES;
    copy = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  boolean isEmpty() {
    return addresses.isEmpty();
  }

  /** Where a counter's value is, or 0. */
  long address(String name) {
    return addresses.getOrDefault(name, 0L);
  }

  /** Copies them all, which is one system call and as near to one moment as can be had. */
  void refresh() {
    if (!isEmpty()
        && !memory.process().read(start, copy.array(), 0, copy.capacity() - Long.BYTES)) {
      throw new Unreadable();
    }
  }

  /** As of the last refresh, like the next two. */
  long numberAt(long address) {
    return copy.getLong((int) (address - start));
  }

  /** {@link #ABSENT} if this VM has no such counter. Times are in nanoseconds. */
  long number(String name) {
    long address = address(name);
    return address == 0 ? ABSENT : numberAt(address);
  }

  String text(String name) {
    long address = address(name);
    int from = address == 0 ? copy.capacity() : (int) (address - start);
    int end = from;
    while (end < copy.capacity() && end - from < MAX_TEXT && copy.get(end) != 0) {
      end++;
    }
    return new String(copy.array(), from, end - from, StandardCharsets.UTF_8);
  }
}
