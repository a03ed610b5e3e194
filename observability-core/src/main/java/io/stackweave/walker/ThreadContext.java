package io.stackweave.walker;

import io.stackweave.internal.spi.Implementations;
import org.jspecify.annotations.Nullable;

/**
 * A thread's registers and a copy of its stack, from {@link
 * io.stackweave.Stackweave#threadContext(Thread)}. Immutable. Walk it soon: code that has been
 * unloaded since shows as a gap. Not meant to be implemented outside Stackweave.
 */
public interface ThreadContext {
  /** The context's pc, as libunwind reads it; 0 for a null or invalid context. */
  static long pc(@Nullable ThreadContext context) {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers().pcOf(context);
  }

  /** Reads what {@link #toBytes} gave. */
  static ThreadContext fromBytes(byte[] saved) {
    return Implementations.<FrameWalker, ProcessMemory, ThreadContext>walkers().readContext(saved);
  }

  /** The kernel's id of the thread. */
  int tid();

  /** The thread's name, if the context is from {@link FrameWalker#threads}; otherwise empty. */
  default String name() {
    return "";
  }

  /** The context with its version. The bytes hold whatever was on the stack, secrets included. */
  byte[] toBytes();
}
