package io.stackweave.internal.background;

import io.stackweave.internal.host.room.ProcessLimits;
import io.stackweave.internal.host.room.ShortageException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Stackweave's own threads. */
public final class Daemons {
  static final String PREFIX = "stackweave-";

  /** The demangler recurses on this stack, whatever -Xss says. */
  private static final long STACK_BYTES = 2 << 20;

  /** The application's own threads come first. */
  private static final int THREADS_LEFT_FREE = 4;

  private Daemons() {}

  /**
   * The thread inherits neither thread-locals nor a class loader from whoever happens to start it.
   *
   * @throws ShortageException if the process is at its limit of threads, or near it
   */
  public static Thread start(String name, Runnable body) {
    Thread thread = create(name, body);
    requireRoomFor(name);
    try {
      thread.start();
    } catch (OutOfMemoryError refused) {
      // This kind does not end a JVM that has -XX:+ExitOnOutOfMemoryError.
      throw noThread(name);
    }
    return thread;
  }

  /** Throws as {@link #start} does, if the process is near its limit of threads. */
  public static void requireRoomFor(String name) {
    if (ProcessLimits.OWN.spareThreads() <= THREADS_LEFT_FREE) {
      throw noThread(name);
    }
  }

  /** The same thread, not started. */
  public static Thread create(String name, Runnable body) {
    Thread thread = new Thread(null, body, name, STACK_BYTES, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }

  /** The refusal for a thread, Java's or native, that cannot be started. */
  public static ShortageException noThread(String name) {
    return new ShortageException(
        "The thread "
            + name
            + " cannot be started: this JVM needs room for "
            + (THREADS_LEFT_FREE + 1)
            + " more threads. Raise ulimit -u or the container's limit on processes.");
  }

  /** Our own refusals are sentences. Anything else needs the name of its class. */
  public static String explain(Throwable cause) {
    return (cause instanceof IllegalStateException || cause instanceof IllegalArgumentException)
            && cause.getMessage() != null
        ? cause.getMessage()
        : cause.toString();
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
