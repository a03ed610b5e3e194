package shop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A chain of three stages, each on its own pool. That of the second is too narrow. */
@RestController
class Shipping implements AutoCloseable {
  private final ExecutorService pickers = pool("pick-", 16);
  private final ExecutorService packers = pool("pack-", 2);
  private final ExecutorService senders = pool("send-", 16);

  @GetMapping("/ship")
  int ship() {
    return CompletableFuture.supplyAsync(Shipping::pick, timed(pickers, "Shipping.pick"))
        .thenApplyAsync(Shipping::pack, timed(packers, "Shipping.pack"))
        .thenApplyAsync(Shipping::send, timed(senders, "Shipping.send"))
        .join();
  }

  @Override
  public void close() {
    pickers.shutdown();
    packers.shutdown();
    senders.shutdown();
  }

  private static int pick() {
    return work(40);
  }

  private static int pack(int millis) {
    return millis + work(20);
  }

  private static int send(int millis) {
    return millis + work(30);
  }

  private static int work(int millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    return millis;
  }

  private static ExecutorService pool(String name, int threads) {
    return Executors.newFixedThreadPool(threads, new CustomizableThreadFactory(name));
  }

  /** Wraps each task, as an application does to carry its context along. */
  private static Executor timed(Executor pool, String method) {
    return task -> {
      long submitted = System.nanoTime();
      pool.execute(
          () -> {
            Truth.add(method, "queuedNanos", System.nanoTime() - submitted);
            task.run();
          });
    };
  }
}
