package io.stackweave.internal.session;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.background.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A clock that stands still until a test moves it, so that nothing ends before the test is ready.
 */
public final class DrivenClock implements Clock {
  private final AtomicLong now = new AtomicLong();
  private final Stackweave stackweave;

  public DrivenClock(Settings settings) {
    stackweave = Engines.open(settings, this);
  }

  /** The Stackweave that runs by this clock. */
  public Stackweave stackweave() {
    return stackweave;
  }

  @Override
  public long now() {
    return now.get();
  }

  /** Returns when the sessions have done all that has become due. */
  public void advance(Duration time) {
    ((Engine) stackweave)
        .onWalker(
            sessions -> {
              now.addAndGet(time.toNanos());
              sessions.tick();
            });
  }
}
