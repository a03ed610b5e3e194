package io.stackweave.internal.sampling;

import java.util.concurrent.TimeUnit;

/**
 * Decides how long the ring may wait. Waking the walker costs as much as several samples, but a
 * sample that waits may outlive its code. So the ring is emptied often while code is being unloaded
 * or the ring fills, and ever less often otherwise.
 */
public final class DrainPace {
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(160);
  private static final long ALERT_TIME = TimeUnit.SECONDS.toNanos(10);

  private final Unwinder unwinder;
  private final long hurryBytes;
  private long wait = SHORTEST_WAIT;
  private long unloadings;
  private long newCode;
  private long alertUntil;

  public DrainPace(Unwinder unwinder, long ringBytes) {
    this.unwinder = unwinder;
    hurryBytes = ringBytes / 16;
  }

  /** A capture has started, and nothing is known of its rate. */
  public void reset() {
    wait = SHORTEST_WAIT;
  }

  /** Returns the next wait in nanoseconds, given how many bytes the last one let gather. */
  public long after(long drainedBytes) {
    long now = System.nanoTime();
    if (unloadings != unwinder.unloadings()) {
      unloadings = unwinder.unloadings();
      alertUntil = now + ALERT_TIME;
    }
    boolean metNewCode = newCode != unwinder.newCodeCount();
    newCode = unwinder.newCodeCount();
    boolean hurry = drainedBytes > hurryBytes || (metNewCode && alertUntil - now > 0);
    wait = hurry ? SHORTEST_WAIT : Math.min(LONGEST_WAIT, 2 * wait);
    return wait;
  }
}
