package io.stackweave.internal.hotspot.heap;

import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Turns the words of stacks into objects. Each method throws {@link Unreadable} for a word that may
 * stand for either of two.
 */
public final class StackReferences {
  /** An address has no bits above these, and a pointer with generational ZGC's colours has. */
  private static final int ADDRESS_BITS = 48;

  private final JavaHeap heap;
  private final Memory memory;
  private final LongSupplier heapStartReader;
  private final Map<Long, Long> followed = new HashMap<>(), followedBare = new HashMap<>();
  private long heapStart = -1;

  public StackReferences(JavaHeap heap, Memory memory, LongSupplier heapStart) {
    this.heap = heap;
    this.memory = memory;
    heapStartReader = heapStart;
  }

  public long ofNarrow(long bits) {
    return heap.newest(heap.widened(bits));
  }

  /** Unless it has to be certain, an address that may be stale counts as stale. */
  public long ofWide(long word, boolean certain) {
    if (word == 0 || !heap.localsAreUncertain()) {
      return heap.newest(word);
    }
    long object = heap.ifMoved(word);
    if (certain && object != word) {
      throw new Unreadable();
    }
    followedBare.put(word, object);
    return object;
  }

  /** Once a collector has met a chunk of frozen frames, its references are as fields have them. */
  public long ofFrozen(long word, boolean certain) {
    if (heap.localsAreUncertain() && (word >>> ADDRESS_BITS != 0 || word >>> Integer.SIZE == 0)) {
      return heap.newest(word);
    }
    if (word >>> Integer.SIZE != 0 || heap.widened(word) == word) {
      return ofWide(word, certain);
    }
    heapStart = heapStart < 0 ? heapStartReader.getAsLong() : heapStart;
    if (word >= heapStart) {
      throw new Unreadable();
    }
    return ofNarrow(word);
  }

  /** Notes, from now on, where each pointer that is followed leads, also one in a field. */
  public void watch() {
    followed.clear();
    followedBare.clear();
    heap.noteFollowedIn(followed);
  }

  /**
   * Whether they all still lead there. ZGC hands a page out again as soon as its objects have left,
   * so what was read of one that has moved may be of another.
   */
  public boolean haveStayed() {
    heap.noteFollowedIn(null);
    memory.forget();
    try {
      return followed.entrySet().stream()
              .allMatch(was -> heap.newest(was.getKey()) == was.getValue())
          && followedBare.entrySet().stream()
              .allMatch(was -> heap.ifMoved(was.getKey()) == was.getValue());
    } catch (Unreadable moved) {
      return false;
    }
  }
}
