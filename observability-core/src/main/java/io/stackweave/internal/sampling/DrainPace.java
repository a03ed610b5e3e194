package io.stackweave.internal.sampling;

import java.util.concurrent.TimeUnit;

/**
 * Decides how long the ring may wait. Waking the walker costs as much as several samples, but a
 * sample that waits may outlive its code. So the ring is emptied often while code is being unloaded
 * or the ring fills, and ever less often otherwise: least of all when neither code nor threads are
 * new, since native threads are found at the same pace.
 */
public final class DrainPace {
  private static final long SHORTEST_WAIT = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long USUAL_WAIT = TimeUnit.MILLISECONDS.toNanos(160);
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(480);
  private static final long CALM_AFTER = TimeUnit.SECONDS.toNanos(1);
  private static final long ALERT_TIME = TimeUnit.SECONDS.toNanos(10);

  private final CodeChanges changes;
  private final long hurryBytes;
  private long wait = SHORTEST_WAIT;
  private long unloadings;
  private long reclaimings;
  private long newCode;
  private long alertUntil;
  private long lastNews;

  public DrainPace(CodeChanges changes, long ringBytes) {
    this.changes = changes;
    hurryBytes = ringBytes / 16;
  }

  /** A capture has started, and nothing is known of its rate. */
  public void reset() {
    wait = SHORTEST_WAIT;
    lastNews = System.nanoTime();
  }

  /** Returns the next wait in nanoseconds, given how many bytes the last one let gather. */
  public long after(long drainedBytes, boolean threadsStarted) {
    long now = System.nanoTime();
    long lastUnloadings = unloadings;
    long lastReclaimings = reclaimings;
    long lastNewCode = newCode;
    unloadings = changes.unloadings();
    reclaimings = changes.reclaimings();
    newCode = changes.newCodeCount();
    if (unloadings != lastUnloadings) {
      alertUntil = now + ALERT_TIME;
    }
    boolean metNewCode = newCode != lastNewCode;
    // New code is trusted for two markings, and under pressure these are milliseconds apart.
    boolean reclaiming = reclaimings != lastReclaimings;
    boolean hurry = drainedBytes > hurryBytes || reclaiming || (metNewCode && alertUntil - now > 0);
    if (metNewCode || threadsStarted) {
      lastNews = now;
    }
    boolean calm = now - lastNews > CALM_AFTER && drainedBytes < hurryBytes / 2;
    wait = hurry ? SHORTEST_WAIT : Math.min(calm ? LONGEST_WAIT : USUAL_WAIT, 2 * wait);
    return wait;
  }
}
