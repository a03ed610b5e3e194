package io.stackweave.internal.probe;

import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;

/** The way to a probe: in this process, in another, or a test's. Any thread may use it. */
public interface Link {
  /** What a call returns that the probe does not know, or whose arguments are out of bounds. */
  long REFUSED = Long.MIN_VALUE;

  int ARGUMENTS = 4;

  /** The room for a call's name, with its NUL. */
  int NAME_BYTES = 32;

  /**
   * Makes one of the calls in {@code server/calls.c}.
   *
   * @param arguments exactly {@link #ARGUMENTS}
   * @param buffer which the call may read and write
   */
  long call(String name, long[] arguments, byte[] buffer);

  /** The memory of the probe's process. */
  ProcessMemory memory();

  /** Records in the probe's ring, which stay as they are until the next batch is taken. */
  ByteBuffer records(long address, int length);

  /** Whether the probe's process can end without ours, and take its unread samples with it. */
  default boolean isRemote() {
    return false;
  }

  /** Whether that has happened, or the probe has hung up. */
  default boolean isLost() {
    return false;
  }
}
