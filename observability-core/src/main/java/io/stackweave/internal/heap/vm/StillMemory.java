package io.stackweave.internal.heap.vm;

import io.stackweave.internal.hotspot.threads.ThreadTable;
import io.stackweave.internal.target.SampleRecord;
import io.stackweave.walker.ProcessMemory;
import org.jspecify.annotations.Nullable;

/** A JVM's memory that does not change while it is read. */
public interface StillMemory extends ProcessMemory {
  /** Says that whole pages of the Java heap will not be read again. */
  default void drop(long address, long length) {}

  /** The registers and stack of a thread that was running Java code, if they are known. */
  default @Nullable SampleRecord running(ThreadTable.Entry thread) {
    return null;
  }
}
