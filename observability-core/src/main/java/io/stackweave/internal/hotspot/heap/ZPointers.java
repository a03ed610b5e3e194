package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.hotspot.tables.ProbeStruct;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;

/**
 * Follows a pointer of ZGC, which may lead to where its object was before a relocation. It does for
 * a reader in Java what heap.c does in the signal handler, and that file explains the formats.
 *
 * @param goodMaskAt with {@code staleMaskAt}, the addresses of masks that change with each cycle
 * @param youngTable with {@code oldTable}, the forwardings by address; the same if not generational
 * @param startAt with the rest, where a forwarding has its fields
 */
public record ZPointers(
    boolean generational,
    long goodMaskAt,
    long staleMaskAt,
    long offsetMask,
    long youngTable,
    long oldTable,
    long startAt,
    long shiftAt,
    long lengthAt,
    long entriesAt) {
  private static final int GRANULE_SHIFT = 21, OFFSET_BITS = 45, MAX_PROBES = 256;
  private static final int COLOUR_SHIFT = 12, COLOUR_MASK = 15, ADDRESS_SHIFT = 16;
  private static final int OLD_TO_OLD = 0x30;

  /** For the other collectors. */
  static final ZPointers NONE = new ZPointers(false, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Adds its part of the probe's {@code heap_layout}. */
  ProbeStruct addTo(ProbeStruct layout) {
    return layout
        .put("good_mask", goodMaskAt)
        .put("stale_mask", staleMaskAt)
        .put("offset_mask", offsetMask)
        .put("young_table", youngTable)
        .put("old_table", oldTable)
        .put("forwarding_start", startAt)
        .put("forwarding_shift", shiftAt)
        .put("forwarding_length", lengthAt)
        .put("forwarding_entries", entriesAt);
  }

  /** The object's address now; 0 for null. */
  long follow(Memory memory, long pointer) {
    if (pointer >>> ADDRESS_SHIFT == 0) {
      return 0;
    }
    if (!generational) {
      long address = (pointer & offsetMask) | memory.word(goodMaskAt);
      boolean stale = (pointer & memory.word(staleMaskAt)) != 0;
      return relocated(memory, stale ? forwarding(memory, oldTable, address) : 0, address);
    }
    int colour = colour(pointer);
    long address =
        pointer >>> (hasOneColourBit(pointer) ? COLOUR_SHIFT + colour + 1 : ADDRESS_SHIFT);
    int flipped = colour ^ colour(memory.word(goodMaskAt));
    boolean mayBeYoung = flipped == 1 || (flipped == 3 && (pointer & OLD_TO_OLD) != OLD_TO_OLD);
    long forwarding = mayBeYoung ? forwarding(memory, youngTable, address) : 0;
    if (forwarding == 0 && flipped >= 2) {
      forwarding = forwarding(memory, oldTable, address);
    }
    return relocated(memory, forwarding, address);
  }

  /**
   * Whether an address with no colour may be an earlier one of an object. Each generation may have
   * moved it once, and nothing tells whether it did.
   */
  boolean mayHaveBecome(Memory memory, long address, long object) {
    long afterYoung = moved(memory, youngTable, address);
    return afterYoung == object
        || moved(memory, oldTable, address) == object
        || moved(memory, oldTable, afterYoung) == object;
  }

  /** Where the object is now that had this address, if it is one from before the last moves. */
  long ifMoved(Memory memory, long address) {
    return moved(memory, oldTable, moved(memory, youngTable, address));
  }

  private long moved(Memory memory, long table, long address) {
    return relocated(memory, forwarding(memory, table, address), address);
  }

  private long forwarding(Memory memory, long table, long address) {
    return memory.word(table + Long.BYTES * ((address & offsetMask) >>> GRANULE_SHIFT));
  }

  private long relocated(Memory memory, long forwarding, long address) {
    if (forwarding == 0) {
      return address;
    }
    long offset = address & offsetMask;
    long index = (offset - memory.word(forwarding + startAt)) >>> memory.u8(forwarding + shiftAt);
    long mask = memory.word(forwarding + lengthAt) - 1;
    for (long probe = 0, home = scatter((int) index); probe < MAX_PROBES; probe++) {
      long entry = memory.word(forwarding + entriesAt + Long.BYTES * ((home + probe) & mask));
      if ((entry & 1) == 0) {
        return address;
      }
      if (entry >>> (OFFSET_BITS + 1) == index) {
        return address - offset + (entry >>> 1 & ((1L << OFFSET_BITS) - 1));
      }
    }
    throw new Unreadable();
  }

  private static long scatter(int index) {
    int mixed = index * 32767 - 1;
    mixed = (mixed ^ mixed >>> 12) * 5;
    mixed = (mixed ^ mixed >>> 4) * 2057;
    return Integer.toUnsignedLong(mixed ^ mixed >>> 16);
  }

  private static boolean hasOneColourBit(long pointer) {
    return Long.bitCount(pointer >>> COLOUR_SHIFT & COLOUR_MASK) <= 1;
  }

  private static int colour(long pointer) {
    long bits = hasOneColourBit(pointer) ? pointer : ~pointer;
    return Long.numberOfTrailingZeros(bits >>> COLOUR_SHIFT | 8);
  }
}
