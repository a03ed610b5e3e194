package shop.services;

import java.util.concurrent.atomic.AtomicLong;

/** Ends a service's growth after some minutes, so that a forgotten shop harms no machine. */
public final class Budget {
  private final AtomicLong left;

  public Budget(long calls) {
    left = new AtomicLong(calls);
  }

  public boolean allows() {
    return left.decrementAndGet() >= 0;
  }
}
