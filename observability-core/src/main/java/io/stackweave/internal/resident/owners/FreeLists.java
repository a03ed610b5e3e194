package io.stackweave.internal.resident.owners;

import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.ResidentWords;
import io.stackweave.internal.target.Unreadable;
import java.util.function.LongSupplier;

/**
 * Counts the resident bytes of an arena's free blocks. The lists are read without their lock, so
 * each link is checked, and a list that changed is read again.
 */
final class FreeLists {
  private static final int ATTEMPTS = 8;
  private static final long MAX_READS = 300_000, MAX_BLOCKS = 20_000_000;
  private static final int FLAGS = 7, MIN_BLOCK = 32, ALIGNMENT = 16;

  /** A list that broke off before it reached so much is one of the short ones that are in use. */
  private static final long NEGLIGIBLE_BYTES = 1 << 20;

  private final AddressSpace space;
  private final ResidentWords words;
  private final long lastRead;
  private long blocks;
  private long counted;
  private boolean gaveUp;

  FreeLists(AddressSpace space) {
    this.space = space;
    words = space.words();
    lastRead = words.reads() + MAX_READS;
  }

  long residentBytes(Arena arena) {
    gaveUp = false;
    long free = attempt(() -> add(words.word(arena.topAt())));
    // The largest blocks first, since they tell the most for a read.
    for (int index = Arena.BINS - 1; index >= 0; index--) {
      long bin = arena.bin(index);
      free += attempt(() -> walkBin(bin));
    }
    for (int index = 0; index < Arena.FAST_BINS; index++) {
      long head = arena.fastBinAt(index);
      long size = MIN_BLOCK + (long) ALIGNMENT * index;
      free += attempt(() -> walkFastBin(head, size));
    }
    return free;
  }

  /** Whether the last arena may have much more that is free. */
  boolean gaveUp() {
    return gaveUp;
  }

  private long attempt(LongSupplier walk) {
    long most = 0;
    for (int attempt = 0; attempt < ATTEMPTS && !isSpent(); attempt++) {
      counted = 0;
      try {
        return walk.getAsLong();
      } catch (Unreadable changed) {
        most = Math.max(most, counted);
        words.forget();
      }
    }
    gaveUp |= isSpent() || most > NEGLIGIBLE_BYTES;
    return most;
  }

  private long walkBin(long bin) {
    long previous = bin;
    for (long block = words.word(bin + Arena.LINKS); block != bin; ) {
      require(words.word(block + Arena.LINKS + Long.BYTES) == previous);
      add(block);
      previous = block;
      block = words.word(block + Arena.LINKS);
    }
    return counted;
  }

  /** From glibc 2.32 on, a link is masked with its own address. */
  private long walkFastBin(long head, long size) {
    long landmark = 0;
    long steps = 0;
    for (long block = words.word(head); block != 0; ) {
      require(sizeOf(block) == size && block != landmark);
      add(block);
      landmark = Long.bitCount(++steps) == 1 ? block : landmark;
      long link = words.word(block + Arena.LINKS);
      long unmasked = link ^ ((block + Arena.LINKS) >>> 12);
      boolean plain = link == 0 || (unmasked != 0 && isBlock(link) && !isBlock(unmasked));
      block = plain ? link : unmasked;
    }
    return counted;
  }

  private long add(long block) {
    long size = sizeOf(block);
    blocks++;
    require(!isSpent() && size >= MIN_BLOCK && isBlock(block) && isBlock(block + size - ALIGNMENT));
    counted += space.pages().bytes(block, block + size);
    return counted;
  }

  private long sizeOf(long block) {
    return words.word(block + Long.BYTES) & ~FLAGS;
  }

  private boolean isBlock(long address) {
    return address % ALIGNMENT == 0 && space.ownerOf(address) == Part.MALLOC_USED;
  }

  private boolean isSpent() {
    return words.reads() > lastRead || blocks > MAX_BLOCKS;
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new Unreadable();
    }
  }
}
