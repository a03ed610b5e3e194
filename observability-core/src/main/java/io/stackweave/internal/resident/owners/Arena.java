package io.stackweave.internal.resident.owners;

import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.resident.space.ResidentWords;
import java.util.Optional;

/**
 * The state of one of glibc's arenas. Releases differ in what comes before its bins, so all is
 * found from those.
 *
 * @param bins the address of the first, which is a pair of pointers like the others
 */
record Arena(long bins) {
  static final int MAX_BYTES = 2304;
  static final int BINS = 127, FAST_BINS = 10;

  /** A block's two links follow its header, and a bin is linked as if it were a block. */
  static final int LINKS = 16;

  /** The last bin is never used, so it is the last pair of words that is an empty list. */
  static Optional<Arena> within(ResidentWords words, Range range) {
    for (long at = range.end() - LINKS; at >= range.start(); at -= Long.BYTES) {
      if (words.wordOrZero(at) == at - LINKS && words.wordOrZero(at + Long.BYTES) == at - LINKS) {
        return Optional.of(new Arena(at - (BINS - 1L) * LINKS));
      }
    }
    return Optional.empty();
  }

  /** Where it points to the free block at its end. */
  long topAt() {
    return bins - 2 * Long.BYTES;
  }

  long fastBinAt(int index) {
    return topAt() - (long) (FAST_BINS - index) * Long.BYTES;
  }

  /** As the address of the block that it stands for. */
  long bin(int index) {
    return bins + (index - 1L) * LINKS;
  }
}
