package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Daemons;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.internal.host.room.HeapRoom;
import io.stackweave.internal.host.room.ShortageException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lookups that no capture had time for. They run in order, on a thread that exists only while there
 * are some. One that is dropped or fails is offered again by the next capture that needs it.
 */
final class Backlog<K> implements AutoCloseable {
  private static final int MOST_WAITING = 8192;
  private static final long CLOSE_MILLIS = 5_000;
  private static final long HOLD_BACK_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Map<K, Runnable> waiting = new LinkedHashMap<>();
  private @Nullable Thread worker;
  private boolean closed;
  private volatile Job job = new Supervisor(Clock.SYSTEM).job("stackweave-lines");

  void supervisedBy(Job supervising) {
    job = supervising;
  }

  synchronized void offer(K key, Runnable lookup) {
    if (closed) {
      return;
    }
    if (waiting.size() < MOST_WAITING) {
      waiting.putIfAbsent(key, lookup);
    }
    if (worker == null) {
      try {
        worker = Daemons.start(job.thread(), this::drain);
      } catch (ShortageException noMoreThreads) {
        // The capture is good without lines, and the next one tries again.
        waiting.clear();
      }
    }
  }

  synchronized void clear() {
    waiting.clear();
  }

  /** Waits for the running lookup, which the caller has cut short by closing its files. */
  @Override
  public void close() {
    Thread last;
    synchronized (this) {
      closed = true;
      waiting.clear();
      notifyAll();
      last = worker;
    }
    try {
      if (last != null) {
        last.join(CLOSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The capture that asked is still being named, and should have the core to itself. */
  private synchronized void holdBack() {
    long until = System.nanoTime() + HOLD_BACK_NANOS;
    try {
      for (long left = HOLD_BACK_NANOS; left > 0 && !closed; left = until - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      waiting.clear();
    }
  }

  private void drain() {
    holdBack();
    while (true) {
      try {
        Runnable lookup = next();
        if (lookup == null) {
          return;
        }
        HeapRoom.require(
            NativeSymbols.HEAP_FOR_LINES,
            "Reading debug files",
            "Native frames have no lines until then.");
        lookup.run();
        job.worked();
      } catch (RuntimeException | Error e) {
        // The likely cause is a full heap, which the other lookups would only strain further.
        clear();
        job.failed("Lines of native frames were not loaded: ", e);
      }
    }
  }

  private synchronized @Nullable Runnable next() {
    Iterator<Runnable> lookups = waiting.values().iterator();
    if (!lookups.hasNext()) {
      worker = null;
      return null;
    }
    Runnable lookup = lookups.next();
    lookups.remove();
    return lookup;
  }
}
