package io.stackweave.internal.values.frames;

import io.stackweave.internal.hotspot.HeapRange;
import io.stackweave.internal.hotspot.HotSpot;
import io.stackweave.internal.hotspot.heap.AnyObjects;
import io.stackweave.internal.hotspot.heap.JavaHeap;
import io.stackweave.internal.hotspot.heap.StackReferences;
import io.stackweave.internal.hotspot.heap.Stillness;
import io.stackweave.internal.hotspot.locals.Local;
import io.stackweave.internal.target.Unreadable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows variables into the heap, which a collector may change at any time. What is read counts
 * only if no object can have moved meanwhile. For one snapshot.
 */
public final class HeapLook {
  private static final int ATTEMPTS = 8;
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(1);

  /** For all the collections that a snapshot meets. */
  private static final int PAUSES = 3000;

  private final HotSpot vm;
  private final Stillness stillness;
  private final JavaHeap heap;
  private final StackReferences references;
  private Fields fields;
  private long classes;
  private long stretch = Stillness.MOVING;
  private long edition;
  private int pausesLeft;

  /** Only in a process that runs is it worth waiting for a collection's end. */
  public HeapLook(HotSpot vm, Stillness stillness, boolean runs) {
    this.vm = vm;
    this.stillness = stillness;
    heap = vm.heap().objects();
    references = new StackReferences(heap, vm.memory(), () -> HeapRange.of(vm).start());
    fields = newFields();
    pausesLeft = runs && stillness.isKnown() ? PAUSES : 0;
  }

  /** For use within {@link #read}. */
  public Fields fields() {
    return fields;
  }

  /** An address stands for the same object for as long as this stays the same. */
  public long edition() {
    return edition;
  }

  /** Null if the reader gives that or fails, or if the heap never stays still for long enough. */
  public <T> @Nullable T read(Supplier<@Nullable T> reader) {
    for (int attempt = 0; attempt < ATTEMPTS && awaitStillness(); attempt++) {
      vm.memory().forget();
      if (stillness.isConcurrent()) {
        edition++;
        references.watch();
      }
      T answer;
      try {
        answer = reader.get();
      } catch (Unreadable absentOrMoved) {
        answer = null;
      }
      if (references.haveStayed() && stillness.now() == stretch) {
        return answer;
      }
      stretch = Stillness.MOVING;
    }
    return null;
  }

  /**
   * Whether the references of a copy that was taken in a stretch still hold. If not, those in the
   * stack itself do, provided that its thread has not run.
   */
  public boolean isIn(long copiedIn) {
    return copiedIn == stretch;
  }

  /** The object of a variable. Throws {@link Unreadable} if there is any doubt. */
  public long objectOf(Variable variable, long copiedIn) {
    return follow(variable, copiedIn, true);
  }

  /**
   * The same for a search, to which an object that is very likely right is worth more than none.
   */
  public long likelyObjectOf(Variable variable, long copiedIn) {
    return follow(variable, copiedIn, false);
  }

  private long follow(Variable variable, long copiedIn, boolean certain) {
    Local.Home home = variable.local().home();
    long bits = variable.bits();
    if (!isIn(copiedIn) || home.place() == Local.Place.CODE) {
      // A frozen frame has no address, and reading at 0 fails.
      bits = vm.memory().unsigned(variable.address(), home.narrow() ? Integer.BYTES : Long.BYTES);
    }
    if (home.narrow()) {
      return references.ofNarrow(bits);
    }
    return variable.address() == 0
        ? references.ofFrozen(bits, certain)
        : references.ofWide(bits, certain);
  }

  private boolean awaitStillness() {
    if (stretch != Stillness.MOVING) {
      return true;
    }
    stretch = stillness.now();
    for (; stretch == Stillness.MOVING && pausesLeft > 0; pausesLeft--) {
      LockSupport.parkNanos(PAUSE);
      stretch = stillness.now();
    }
    edition++;
    if (stretch != Stillness.MOVING && classes != vm.stamps().classesNow()) {
      fields = newFields();
    }
    return stretch != Stillness.MOVING;
  }

  private Fields newFields() {
    classes = vm.stamps().classesNow();
    return new Fields(heap, new AnyObjects(heap, vm.memory()), vm.memory());
  }
}
