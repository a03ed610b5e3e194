package io.stackweave.internal.host.room;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Tells how much of the host's heap can be taken. Catching an {@link OutOfMemoryError} is too late:
 * with {@code -XX:+ExitOnOutOfMemoryError} the JVM has ended by then, and without it the error may
 * strike one of the application's threads instead. Thread-safe.
 */
public final class HeapRoom {
  private static final int LOOKS = 5;

  /** A concurrent collector frees nothing before its cycle ends, which takes long on busy cores. */
  private static final int LOOKS_DURING_A_CYCLE = 150;

  private static final long BETWEEN_LOOKS = TimeUnit.MILLISECONDS.toNanos(20);

  /** Promised to work that is under way, and perhaps not taken yet. */
  private static final AtomicLong CLAIMED = new AtomicLong();

  private HeapRoom() {}

  /** Heap that is promised to one piece of work, until it is closed. */
  public static final class Claim implements AutoCloseable {
    private final long bytes;

    private Claim(long bytes) {
      this.bytes = bytes;
    }

    @Override
    public void close() {
      CLAIMED.addAndGet(-bytes);
    }
  }

  /** As {@link #require}, and other work does not count on the same bytes meanwhile. */
  public static synchronized Claim claim(long bytes, String work, String cure) {
    require(bytes, work, cure);
    Claim claim = new Claim(bytes);
    CLAIMED.addAndGet(bytes);
    return claim;
  }

  /** Throws {@link ShortageException} unless so many bytes can be taken. */
  public static void require(long bytes, String work, String cure) {
    long spare = spare(bytes);
    // A busy heap is full for a moment before each collection.
    for (int look = 1; spare < bytes && look < looks(); look++) {
      LockSupport.parkNanos(BETWEEN_LOOKS);
      spare = spare(bytes);
    }
    if (spare < bytes) {
      throw new ShortageException(work, bytes + reserve(), "heap", spare + reserve(), cure);
    }
  }

  /**
   * At least so many bytes can be taken; it is negative if the host is already short. It looks no
   * closer than it must to find what is wanted.
   */
  public static long spare(long wanted) {
    long kept = reserve() + CLAIMED.get();
    long free = OwnHeap.surelyFree();
    if (free < wanted + kept) {
      HeapAccount heap = OwnHeap.account();
      free =
          heap.dependsOnGarbage(wanted + kept) ? heap.free(OwnHeap.lastCollection()) : heap.free();
    }
    return free - kept;
  }

  /**
   * Whether the application itself is short. What is promised to other work may be in use already.
   */
  public static boolean isShort() {
    long claimed = CLAIMED.get();
    return spare(-claimed) < -claimed;
  }

  /** Takes one close look, so that the JVM links the native methods that it needs. */
  public static void link() {
    OwnHeap.account();
  }

  private static int looks() {
    return OwnHeap.isCollectedConcurrently() ? LOOKS_DURING_A_CYCLE : LOOKS;
  }

  private static long reserve() {
    return HeapAccount.reserve(Runtime.getRuntime().maxMemory());
  }
}
