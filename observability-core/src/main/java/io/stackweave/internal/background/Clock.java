package io.stackweave.internal.background;

/**
 * Tells sessions when something is due. Tests drive one by hand. The times of samples do not come
 * from it: the probe reads the system's clock.
 */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public long now() {
          return System.nanoTime();
        }
      };

  /** In nanoseconds, from any origin. */
  long now();
}
