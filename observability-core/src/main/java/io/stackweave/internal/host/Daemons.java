package io.stackweave.internal.host;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Stackweave's own threads. */
public final class Daemons {
  /** The demangler recurses on this stack, whatever -Xss says. */
  private static final long STACK_BYTES = 2 << 20;

  private static final long IDLE_SECONDS = 30;

  private Daemons() {}

  /** It inherits neither thread-locals nor a class loader from whoever happens to start it. */
  public static Thread create(String name, Runnable body) {
    Thread thread = new Thread(null, body, name, STACK_BYTES, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }

  /** Runs tasks in order, on a thread that exists only while there are some. */
  public static ThreadPoolExecutor inOrder(String name) {
    return new ThreadPoolExecutor(
        0,
        1,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        body -> create(name, body));
  }

  /** Waits for a result, and throws what the other thread threw. */
  public static <T> T await(CompletableFuture<T> result, Duration deadline, String what) {
    try {
      return result.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException thrown
          ? thrown
          : new IllegalStateException(what + " failed: " + e.getCause(), e);
    } catch (TimeoutException e) {
      throw new IllegalStateException(
          what + " was not ready within " + deadline.toSeconds() + " s; try again later", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for " + what, e);
    }
  }
}
