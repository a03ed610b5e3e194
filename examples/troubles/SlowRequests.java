import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A shop whose checkouts are slow while its processors are idle, with its own customers. Run it
 * with {@code java examples/troubles/SlowRequests.java}; on JDK 21 or later, {@code --virtual}
 * gives each request a virtual thread. docs/guides/slow-requests.md finds the cause.
 */
public class SlowRequests {
  private static final int CUSTOMERS = 12;
  private static final long MILLISECOND = 1_000_000;
  private static final Prices PRICES = new Prices();
  private static final AtomicLong REQUESTS = new AtomicLong();
  private static final AtomicLong NANOS = new AtomicLong();

  public static void main(String[] arguments) throws Exception {
    boolean virtual = arguments.length == 1 && arguments[0].equals("--virtual");
    if ((arguments.length > 0 && !virtual) || (virtual && Runtime.version().feature() < 21)) {
      System.err.println(
          "Usage: java SlowRequests.java [--virtual], where --virtual needs JDK 21.");
      System.exit(2);
    }
    ExecutorService server = virtual ? virtualThreads() : threadPool();
    for (int i = 0; i < CUSTOMERS; i++) {
      server.execute(() -> serve(server));
    }
    System.out.println("The shop is open, as process " + ProcessHandle.current().pid());
    while (true) {
      Thread.sleep(5_000);
      long requests = Math.max(1, REQUESTS.getAndSet(0));
      System.out.println("A checkout takes " + NANOS.getAndSet(0) / requests / MILLISECOND + " ms");
    }
  }

  /** Each customer comes again at once. */
  private static void serve(ExecutorService server) {
    long start = System.nanoTime();
    checkout();
    NANOS.addAndGet(System.nanoTime() - start);
    REQUESTS.incrementAndGet();
    server.execute(() -> serve(server));
  }

  private static void checkout() {
    long cents = Database.loadCart();
    Database.saveOrder(PRICES.inEuros(cents));
  }

  static class Prices {
    private long centsPerThousand;
    private long fetchedAt;

    synchronized long inEuros(long cents) {
      if (System.currentTimeMillis() - fetchedAt > 60_000) {
        centsPerThousand = Bank.fetchRate();
        fetchedAt = System.nanoTime() / MILLISECOND;
      }
      return cents * centsPerThousand / 1000;
    }
  }

  /** Like {@link Bank}, it stands for a call over the network. */
  static class Database {
    static long loadCart() {
      LockSupport.parkNanos(15 * MILLISECOND);
      return 4_999;
    }

    static void saveOrder(long cents) {
      LockSupport.parkNanos(10 * MILLISECOND);
    }
  }

  static class Bank {
    static long fetchRate() {
      LockSupport.parkNanos(40 * MILLISECOND);
      return 920;
    }
  }

  private static ExecutorService threadPool() {
    AtomicLong started = new AtomicLong();
    return Executors.newFixedThreadPool(
        CUSTOMERS, task -> new Thread(task, "request-" + started.incrementAndGet()));
  }

  /** By reflection, so that this file also compiles on JDK 17. */
  private static ExecutorService virtualThreads() throws ReflectiveOperationException {
    Class<?> builder = Class.forName("java.lang.Thread$Builder");
    Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
    builder.getMethod("name", String.class, long.class).invoke(virtual, "request-", 1);
    return (ExecutorService)
        Executors.class
            .getMethod("newThreadPerTaskExecutor", ThreadFactory.class)
            .invoke(null, builder.getMethod("factory").invoke(virtual));
  }
}
