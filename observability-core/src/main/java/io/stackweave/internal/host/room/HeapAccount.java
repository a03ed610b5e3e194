package io.stackweave.internal.host.room;

/**
 * How much a heap has free, by the rules of its collector. The module fills it in for its own JVM,
 * and the command line for another, so both come to the same answer.
 *
 * @param capacity what objects can fill, which is less than {@code -Xmx}
 * @param eden the part of {@code used} that the next young collection looks at. It is 0 for a
 *     concurrent collector, which stalls the application when it runs dry, garbage or not.
 * @param headroom what loading or a capture needs on top, for its own garbage
 */
public record HeapAccount(long capacity, long used, long eden, long headroom) {
  private static final long Z_SMALL_PAGE = 2 * Needs.MB;
  private static final long Z_LARGEST_MEDIUM_PAGE = 32 * Needs.MB;

  /** A first capture's garbage comes in a burst, sooner than ZGC can finish a cycle. */
  private static final long Z_HEADROOM = 16 * Needs.MB;

  /** For a heap that needs no headroom. */
  public HeapAccount(long capacity, long used, long eden) {
    this(capacity, used, eden, 0);
  }

  /**
   * What the latest collection of eden did.
   *
   * @param edenLeft a full collection leaves there what the old generation has no room for
   */
  public record LastCollection(long freed, long edenLeft) {
    public static final LastCollection UNKNOWN = new LastCollection(0, 0);
  }

  /** Serial and Parallel allocate nothing in a survivor space, however empty it is. */
  public static HeapAccount ofSpaces(long maxOld, long maxEden, long used, long eden) {
    return new HeapAccount(maxOld + maxEden, used, eden);
  }

  /** G1 hands out whole regions: it needs one to allocate in, and one to copy into. */
  public static HeapAccount ofG1(long max, long region, long used, long eden) {
    return new HeapAccount(max - 2 * region, used, eden);
  }

  /** One array of over 256 KB can take a whole medium page, which is a 32nd of the heap. */
  public static HeapAccount ofZ(long max, long used) {
    long page = Math.max(Z_SMALL_PAGE, Math.min(Z_LARGEST_MEDIUM_PAGE, max / 32));
    return new HeapAccount(max - Long.highestOneBit(page), used, 0, Z_HEADROOM);
  }

  /**
   * Shenandoah keeps a twentieth to copy into, and stops the application if little else is free.
   */
  public static HeapAccount ofShenandoah(long max, long used) {
    return new HeapAccount(max - max / 10, used, 0);
  }

  /** What is free even if every object is alive. */
  public long free() {
    return capacity - used;
  }

  /**
   * What will be free after the next young collection. Only a collection tells garbage from live
   * objects, and a look must not cause one. So objects that are new since the last one count as
   * garbage, up to as much as that one found, and all others count as alive.
   */
  public long free(LastCollection last) {
    return free() + Math.max(0, Math.min(last.freed(), eden - last.edenLeft()));
  }

  /** Whether it is worth asking for the last collection, which costs more than the rest. */
  public boolean dependsOnGarbage(long wantedFree) {
    return free() < wantedFree && wantedFree <= free() + eden;
  }

  /** What is always left to the application: a fiftieth of the heap, within bounds. */
  public static long reserve(long maxHeap) {
    return Math.max(4 * Needs.MB, Math.min(256 * Needs.MB, maxHeap / 50));
  }
}
