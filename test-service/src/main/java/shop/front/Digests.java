package shop.front;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;

/** Small jobs, on pools that are far larger than the machine. */
public final class Digests {
  private Digests() {}

  /** Each job gets a new thread, until the pool has all of its 500. */
  public static void trickle() throws InterruptedException {
    hand(Executors.newFixedThreadPool(500), 1, 1_000);
  }

  /** Many threads wake at once, and wait for each other's cores. */
  public static void burst() throws InterruptedException {
    int cores = Runtime.getRuntime().availableProcessors();
    hand(Executors.newFixedThreadPool(8 * cores), 8 * cores, 3_000_000);
  }

  private static void hand(ExecutorService pool, int jobs, int size) throws InterruptedException {
    Callable<Long> job = () -> LongStream.range(0, size).reduce(1, (sum, i) -> 31 * sum ^ i);
    while (true) {
      pool.invokeAll(Collections.nCopies(jobs, job));
      Thread.sleep(250);
    }
  }
}
