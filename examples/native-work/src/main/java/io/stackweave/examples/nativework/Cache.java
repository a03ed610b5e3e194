package io.stackweave.examples.nativework;

import com.sun.jna.Memory;
import java.util.concurrent.Phaser;

/** Takes a Java monitor and a pthread mutex in both orders, which jstack cannot explain. */
final class Cache {
  private static final int MUTEX_BYTES = 40;

  private final Memory mutex = new Memory(MUTEX_BYTES);
  private final Phaser bothHoldOne = new Phaser(2);

  Cache() {
    // All zeros is PTHREAD_MUTEX_INITIALIZER.
    mutex.clear();
  }

  void deadlock() {
    new Thread(this::read, "cache-reader").start();
    new Thread(this::flush, "cache-flusher").start();
  }

  private synchronized void read() {
    bothHoldOne.arriveAndAwaitAdvance();
    Libc.pthread_mutex_lock(mutex);
    Libc.pthread_mutex_unlock(mutex);
  }

  private void flush() {
    Libc.pthread_mutex_lock(mutex);
    bothHoldOne.arriveAndAwaitAdvance();
    synchronized (this) {
      Libc.pthread_mutex_unlock(mutex);
    }
  }
}
