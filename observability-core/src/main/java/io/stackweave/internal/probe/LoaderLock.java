package io.stackweave.internal.probe;

import io.stackweave.internal.background.Daemons;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The lock that {@code dlopen} holds while a library's constructors run. Whatever looks up a native
 * function waits for it. Where the JVM does that to link a native method, every safepoint waits
 * too.
 */
public final class LoaderLock {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static CompletableFuture<?> free = CompletableFuture.completedFuture(null);

  private LoaderLock() {}

  /** Whether a thread of this process holds it and does not let go. A command is never held up. */
  public static boolean isStuck(ProbeCalls probe) {
    if (probe.link().isRemote()) {
      return false;
    }
    CompletableFuture<?> answer = ask(probe);
    try {
      Daemons.await(answer, PATIENCE, "The loader");
      return false;
    } catch (IllegalStateException late) {
      return true;
    }
  }

  /** At most one thread waits for it. */
  private static synchronized CompletableFuture<?> ask(ProbeCalls probe) {
    if (free.isDone()) {
      free =
          CompletableFuture.runAsync(
              probe::awaitLoader, wait -> Daemons.start("stackweave-loader", wait));
    }
    return free;
  }
}
