import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A program in no package, with every kind of trouble that the pages show. It saves its own
 * captures.
 */
public class Trouble {
  interface Body {
    void run() throws Exception;
  }

  static final CountDownLatch NEVER = new CountDownLatch(1);
  static volatile Object sink;
  static volatile boolean busy = true;

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    try (Stackweave stackweave = Stackweave.open(Settings.empty())) {
      ((ThreadPoolExecutor) Executors.newFixedThreadPool(20)).prestartAllCoreThreads();
      pool("http-", 4, Trouble::serve);
      pool("http-admin-", 4, Trouble::administer);
      start("odd, \"name\" *", Trouble::beOdd);
      start("ODD? ?name? other", Trouble::administer);
      contend("order-", Trouble::restock);
      contend("audit-", Trouble::closeBooks);
      Map<String, Long> ids = new HashMap<>();
      for (String event : new String[] {"wall interval=20ms", "lock", "alloc interval=64KB"}) {
        ids.put(
            event.split(" ")[0],
            stackweave.start(CaptureOptions.parse("duration=1500ms event=" + event)));
      }
      for (var capture : ids.entrySet()) {
        Files.write(
            folder.resolve(capture.getKey() + ".otf2.zip"),
            stackweave.await(capture.getValue()).toBytes("otf2"));
      }
      busy = false;
      Files.writeString(folder.resolve("port"), Integer.toString(getStuck()));
      Files.write(folder.resolve("snapshot.otf2.zip"), stackweave.snapshot("").toBytes("otf2"));
    }
    System.exit(0);
  }

  static void serve() throws Exception {
    while (busy) {
      sink = new long[4096];
      sink = String.format("%d items", System.nanoTime());
      Thread.sleep(5);
    }
  }

  static void administer() throws Exception {
    rest(60_000);
  }

  static void beOdd() throws Exception {
    rest(60_000);
  }

  static void restock() throws Exception {
    rest(60_000);
  }

  static void closeBooks() throws Exception {
    rest(60_000);
  }

  static void rest(long millis) throws Exception {
    Thread.sleep(millis);
  }

  /** A pool waits for a lock of the same class as the other pool's. */
  static void contend(String pool, Body holder) throws Exception {
    Object lock = new Object();
    Thread keeper =
        start(
            pool + "keeper",
            () -> {
              synchronized (lock) {
                holder.run();
              }
            });
    await(keeper, Thread.State.TIMED_WAITING);
    pool(
        pool,
        4,
        () -> {
          synchronized (lock) {
            sink = lock;
          }
        });
  }

  /** Returns the port that a thread reads from. */
  static int getStuck() throws Exception {
    for (int depth = 0; depth < 70; depth++) {
      int calls = depth;
      await(start("deep-" + depth + "-job", () -> descend(calls)), Thread.State.WAITING);
    }
    for (int id = 0; id < 210; id++) {
      await(start((id < 10 ? "admin-" : "web-") + id, Trouble::awaitReply), Thread.State.WAITING);
    }
    for (int id = 0; id < 49; id++) {
      ReentrantLock lock = new ReentrantLock();
      await(
          start(
              "holder-" + id,
              () -> {
                lock.lock();
                NEVER.await();
              }),
          Thread.State.WAITING);
      await(start("waiter-" + id, lock::lock), Thread.State.WAITING);
    }
    await(start("gnp.\u202Eevil", Trouble::awaitReply), Thread.State.WAITING);
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
    start("reader", () -> client.getInputStream().read());
    sink = server.accept();
    await(Thread.ofVirtual().name("pinned").start(Trouble::pin), Thread.State.WAITING);
    for (int id = 0; id < 3; id++) {
      Thread.ofVirtual().name("starved").start(() -> {});
    }
    Thread.sleep(300);
    return server.getLocalPort();
  }

  static synchronized void pin() {
    java.util.concurrent.locks.LockSupport.park();
  }

  static void awaitReply() throws Exception {
    new CountDownLatch(1).await();
  }

  static void descend(int calls) throws Exception {
    if (calls == 0) {
      NEVER.await();
    } else {
      descend(calls - 1);
    }
  }

  static void pool(String name, int size, Body body) {
    for (int id = 1; id <= size; id++) {
      start(name + id, body);
    }
  }

  static Thread start(String name, Body body) {
    Thread thread =
        new Thread(
            () -> {
              try {
                body.run();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            },
            name);
    thread.start();
    return thread;
  }

  static void await(Thread thread, Thread.State state) throws Exception {
    while (thread.getState() != state) {
      Thread.sleep(1);
    }
  }
}
