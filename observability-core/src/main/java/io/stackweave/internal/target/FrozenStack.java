package io.stackweave.internal.target;

import java.nio.LongBuffer;

/**
 * A copy of a virtual thread's frames in the heap.
 *
 * @param chunks for each chunk, the newest first: a count of words, and then those words. They
 *     begin with the top frame's frame pointer and pc, and end where the bottom frame does.
 * @param cut whether older frames were left out
 */
public record FrozenStack(LongBuffer chunks, boolean cut) {
  /** How many words lie below the top frame's sp. */
  public static final int LINK_WORDS = 2;
}
