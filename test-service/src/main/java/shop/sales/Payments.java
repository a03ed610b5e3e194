package shop.sales;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Waits with no timeout for an answer that is filed under another key. */
public final class Payments {
  private static final AtomicInteger IDS = new AtomicInteger();
  private static final Map<String, CompletableFuture<String>> PENDING = new ConcurrentHashMap<>();
  private static final ExecutorService BANK = Executors.newSingleThreadExecutor();

  private Payments() {}

  public static String confirm() throws InterruptedException, ExecutionException {
    String key = "pay-" + IDS.incrementAndGet();
    CompletableFuture<String> answer = new CompletableFuture<>();
    PENDING.put(key, answer);
    BANK.execute(
        () ->
            Optional.ofNullable(PENDING.remove(key.toUpperCase(Locale.ROOT)))
                .ifPresent(one -> one.complete("paid")));
    return answer.get();
  }
}
