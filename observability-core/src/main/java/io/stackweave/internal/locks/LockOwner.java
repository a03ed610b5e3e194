package io.stackweave.internal.locks;

import org.jspecify.annotations.Nullable;

/**
 * The thread that a lock names as its owner, by one of its ids. With neither, the lock is held by a
 * virtual thread that took it uncontended and has left its carrier.
 *
 * @param ownTid the kernel's id as the process itself knows it, or 0
 * @param javaId Java's id, or 0
 * @param word where the lock says so; null if that is not known
 */
public record LockOwner(int ownTid, long javaId, @Nullable Word word) {
  /** A word of the process, which has this value only while that thread holds the lock. */
  public record Word(long address, int size, long value) {
    /** Whether eight bytes that were read at its address begin with its value. */
    public boolean isIn(long bytes) {
      return (bytes & (-1L >>> (Long.SIZE - Byte.SIZE * size))) == value;
    }
  }

  public boolean isAnonymous() {
    return ownTid == 0 && javaId == 0;
  }

  public boolean isSameThread(@Nullable LockOwner other) {
    return other != null && ownTid == other.ownTid && javaId == other.javaId;
  }
}
