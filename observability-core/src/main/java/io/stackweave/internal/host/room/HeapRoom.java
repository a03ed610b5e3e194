package io.stackweave.internal.host.room;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells how much of the host's heap can be taken. Catching an {@link OutOfMemoryError} is too late:
 * with {@code -XX:+ExitOnOutOfMemoryError} the JVM has ended by then, and without it the error may
 * strike one of the application's threads instead. Thread-safe.
 */
public final class HeapRoom {
  /** With less than this free, not even garbage is made. */
  private static final long NEARLY_NOTHING = Needs.MB;

  private static final int LOOKS = 5;
  private static final long BETWEEN_LOOKS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final int GARBAGE_PIECE = 8 << 10;
  private static final long BETWEEN_COLLECTIONS = TimeUnit.SECONDS.toNanos(2);

  /** Promised to work that is under way, and perhaps not taken yet. */
  private static final AtomicLong CLAIMED = new AtomicLong();

  private static long nextCollection = System.nanoTime();

  @SuppressWarnings("UnusedVariable") // It keeps the JIT from leaving the garbage out.
  private static volatile @Nullable Object garbage;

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
    for (int look = 1; look < LOOKS && spare < bytes; look++) {
      LockSupport.parkNanos(BETWEEN_LOOKS);
      spare = spare(bytes);
    }
    if (spare < bytes) {
      throw new ShortageException(work, bytes + reserve(), "heap", spare + reserve(), cure);
    }
  }

  /**
   * At least so many bytes can be taken; it is negative if the host is already short. Garbage
   * counts as used, unless that leaves less than is wanted.
   */
  public static long spare(long wanted) {
    if (spareNow() < wanted) {
      bringCollectionForward(wanted + reserve() + CLAIMED.get());
    }
    return spareNow();
  }

  /**
   * Whether the application itself is short. What is promised to other work may be in use already.
   */
  public static boolean isShort() {
    long claimed = CLAIMED.get();
    return spare(-claimed) < -claimed;
  }

  /** What a collector needs to go on working: a fiftieth of the heap, within bounds. */
  private static long reserve() {
    return Math.max(4 * Needs.MB, Math.min(256 * Needs.MB, Runtime.getRuntime().maxMemory() / 50));
  }

  private static long spareNow() {
    return free() - reserve() - CLAIMED.get();
  }

  private static long free() {
    Runtime runtime = Runtime.getRuntime();
    return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
  }

  /**
   * Only a collection tells garbage from live objects. With so little free the next one is near,
   * and a little more garbage brings it about. {@code System.gc} would force a full one instead.
   */
  private static synchronized void bringCollectionForward(long mostGarbage) {
    long free = free();
    if (free < NEARLY_NOTHING || System.nanoTime() - nextCollection < 0 || !hasCollector()) {
      return;
    }
    for (long made = 0; made < mostGarbage; made += GARBAGE_PIECE) {
      garbage = new byte[GARBAGE_PIECE];
      long before = free;
      free = free();
      if (free > before) {
        break;
      }
    }
    garbage = null;
    nextCollection = System.nanoTime() + BETWEEN_COLLECTIONS;
  }

  private static boolean hasCollector() {
    return !JvmOptions.mention("UseEpsilonGC");
  }
}
