package io.stackweave.internal.walker;

import io.stackweave.internal.target.FrozenStack;
import io.stackweave.internal.walker.stack.Gap;
import org.jspecify.annotations.Nullable;

/** The frames that one kind of VM adds to a native stack. */
interface JavaFrames {
  /** Called before a walk. */
  default void start() {}

  /** Called after a walk, which it may rewrite. */
  default void finish() {}

  /** Whether the cursor's next frame is the VM's to step over. */
  boolean owns(long pc);

  /** For an address that it {@link #owns}: whether a frame may return there. */
  boolean isReturnAddress(long pc);

  /** Adds the cursor's frame and moves to its caller, or says why it cannot. */
  @Nullable Gap step();

  /**
   * After a gap, moves the cursor to the next frame that is certain. Returns false if there is
   * none.
   */
  boolean resume(Gap gap);

  /** Adds all of a virtual thread's frames from the heap, or none and returns false. */
  default boolean addFrozen(FrozenStack stack) {
    return false;
  }

  void clear();
}
