package io.stackweave.internal.javathreads.heap;

import io.stackweave.internal.hotspot.threads.ThreadObjects;
import java.util.concurrent.TimeUnit;

/**
 * An object that a collector may move, and the way to find it again. Its address is good until the
 * next collection begins, and only for a moment, since a concurrent one moves objects all the time.
 */
abstract class Tracked {
  private static final long MOMENT = TimeUnit.MILLISECONDS.toNanos(5);

  final HeapThreads all;

  private long address;
  private long collections;
  private long foundAt;

  Tracked(HeapThreads all) {
    this.all = all;
  }

  /** Finds it from a root; 0 if it has gone. */
  abstract long locate();

  /** Only during a read of {@link ThreadObjects}, which fails if a collection begins. */
  final long address() {
    long now = all.objects.collectionsBefore();
    if (!isRecent() || collections != now) {
      foundAt(locate(), now);
    }
    return address;
  }

  final boolean isRecent() {
    return address != 0 && System.nanoTime() - foundAt < MOMENT;
  }

  final void foundAt(long found, long collectionsBefore) {
    address = found;
    collections = collectionsBefore;
    foundAt = System.nanoTime();
  }

  final void lose() {
    address = 0;
  }
}
