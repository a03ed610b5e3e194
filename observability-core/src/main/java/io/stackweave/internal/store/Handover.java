package io.stackweave.internal.store;

import io.stackweave.internal.aggregate.Gathered;
import io.stackweave.internal.host.Daemons;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes what a capture has gathered to the thread that waits for it, to be named there. If that
 * thread does not come for it, the capture is finished as any other.
 */
final class Handover {
  /** A caller that counts the duration by its own clock comes a little late. */
  private static final long GRACE_MILLIS = 1_000;

  private final CountDownLatch wanted = new CountDownLatch(1);
  private final CompletableFuture<@Nullable Gathered> given = new CompletableFuture<>();

  /** Returns whether the waiting thread takes it. */
  boolean offer(Gathered gathered) {
    try {
      return wanted.await(GRACE_MILLIS, TimeUnit.MILLISECONDS) && given.complete(gathered);
    } catch (InterruptedException e) {
      return false;
    }
  }

  /** Null if the capture has been finished otherwise, has failed, or is not ready in time. */
  @Nullable Gathered take(RunningCapture capture, Duration deadline) {
    wanted.countDown();
    try {
      Daemons.await(
          CompletableFuture.anyOf(given, capture.result()), deadline, "Capture " + capture.id());
    } catch (RuntimeException e) {
      if (given.complete(null)) {
        throw e;
      }
    }
    given.complete(null);
    return given.join();
  }
}
