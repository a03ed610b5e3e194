package shop.front;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import shop.services.Partner;

/** Asks a partner that answers at once, and hands work to threads and files that come and go. */
public final class Stock {
  private static final ExecutorService HELPERS =
      new ThreadPoolExecutor(0, 16, 50, TimeUnit.MILLISECONDS, new SynchronousQueue<>());

  private Stock() {}

  public static int check() throws IOException {
    try (InputStream answer = Partner.url(3).openStream()) {
      return answer.read();
    }
  }

  public static long count() throws InterruptedException, ExecutionException {
    return HELPERS.submit(Stock::spool).get();
  }

  private static long spool() throws IOException {
    Path file = Files.createTempFile("stock", ".csv");
    try {
      return Files.size(Files.write(file, new byte[8192]));
    } finally {
      Files.delete(file);
    }
  }
}
