package io.stackweave.internal.resident.owners;

import static io.stackweave.internal.resident.space.ResidentWords.PAGE;

import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.resident.space.ResidentWords;
import java.util.List;

/** The stacks of all threads, and those that glibc keeps for new ones. */
final class Stacks {
  /** How far up a stack's top is sought, where a neighbour has been joined to its mapping. */
  private static final int MAX_PAGES_SOUGHT = 64;

  private static final long MAX_GUARD = 1 << 20;

  private Stacks() {}

  static void claimJava(AddressSpace space, List<ThreadTable.Entry> threads) {
    space.areas().stream()
        .filter(area -> area.path().equals("[stack]"))
        .forEach(area -> space.claim(area.range(), Part.THREAD_STACKS));
    for (ThreadTable.Entry thread : threads) {
      // One that ended while it was read may have any numbers.
      if (space.isAnonymous(thread.stackTop() - 1)
          && thread.stackLow() > 0
          && (thread.stackLow() | thread.stackTop()) % PAGE == 0) {
        space.claim(new Range(thread.stackLow(), thread.stackTop()), Part.THREAD_STACKS);
      }
    }
  }

  static void claimNative(AddressSpace space) {
    for (Range gap : space.unclaimed()) {
      long end = gap.end();
      for (long low; end > gap.start() && (low = claimBelow(space, gap, end)) != 0; ) {
        end = low;
      }
      long page = space.pages().next(gap.start(), end);
      for (int left = MAX_PAGES_SOUGHT; left > 0 && page < end; left--) {
        long top = page + space.pages().pageBytes();
        page = claimBelow(space, gap, top) != 0 ? end : space.pages().next(top, end);
      }
    }
  }

  /**
   * At the top of a stack, glibc's record of the thread holds the stack's address and then its
   * size. Returns that address, or 0 if no stack ends here.
   */
  private static long claimBelow(AddressSpace space, Range gap, long top) {
    ResidentWords words = space.words();
    long low = 0;
    for (long at = top - PAGE; at < top; at += Long.BYTES) {
      long size = words.wordOrZero(at);
      if (low % PAGE == 0 && low >= gap.start() - MAX_GUARD && size > PAGE && low + size == top) {
        space.claim(new Range(low, top), Part.THREAD_STACKS);
        return low;
      }
      low = size;
    }
    return 0;
  }
}
