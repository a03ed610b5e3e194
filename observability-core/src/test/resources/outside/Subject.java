import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The JVM that the outside tests read, in Java 8. It parks threads in known places, and then obeys
 * the lines of its standard input.
 */
public final class Subject {
  static final String LONG_NAME = "Größenprüfung-注文処理-😀-worker";

  private static final Ledger LEDGER = new Ledger();
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static volatile long sink;
  private static volatile boolean inLoop;

  static final class Ledger {}

  interface Body {
    void run() throws Exception;
  }

  static native void callBack(Runnable body);

  static native void spin();

  static native void sleep();

  static native void crash();

  static native void lockMutex();

  static native long woken();

  static native long lostSignals(int sent);

  static native void runPlugin(String path, long rounds);

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    for (int i = 0; i < 30_000; i++) {
      nested(3, false);
    }
    start(LONG_NAME, () -> outer("sleep"));
    start("compiled", () -> nested(3, true));
    start("sleeper", () -> Thread.sleep(Long.MAX_VALUE / 2));
    start("waiter", () -> waitOn(new Ledger()));
    start("acceptor", () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept());
    startLocks();
    System.out.println("READY");
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = commands.readLine()) != null; ) {
      obey(line.split(" "));
      System.out.println("DONE " + line);
    }
  }

  private static void obey(String[] words) throws Exception {
    switch (words[0]) {
      case "spin":
        start("spinner-" + LONG_NAME, () -> outer("spin"));
        break;
      case "crash":
        start("crasher", () -> outer("crash"));
        break;
      case "hang":
        hang();
        break;
      case "signals":
        start("signaller", Subject::signalSelf);
        break;
      case "plugins":
        start("plugins", () -> alternate(words[1], words[2]));
        break;
      case "virtual":
        Runnable nothing = () -> {};
        Object started =
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, nothing);
        ((Thread) started).join();
        break;
      case "cross":
        crossLocks();
        break;
      case "collect":
        System.gc();
        break;
      case "churn":
        start("collector", () -> collectForever(0));
        break;
      case "woken":
        System.out.println("woken " + woken() + " times");
        break;
      default:
        Runtime.getRuntime().halt(0);
    }
  }

  private static void start(String name, Body body) {
    Thread thread = new Thread(new Task(body), name);
    thread.setDaemon(true);
    thread.start();
  }

  private static void outer(String leaf) {
    callBack(new Middle(leaf));
  }

  private static void nested(int depth, boolean parks) {
    if (depth > 0) {
      nested(depth - 1, parks);
    } else {
      rest(parks ? Long.MAX_VALUE / 2 : 0);
    }
  }

  private static void rest(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  private static void waitOn(Object object) throws InterruptedException {
    synchronized (object) {
      while (true) {
        object.wait();
      }
    }
  }

  private static void startLocks() throws InterruptedException {
    CountDownLatch held = new CountDownLatch(3);
    Object left = new Object();
    Object right = new Object();
    start("holder", () -> holdAll(held));
    start("left", () -> lockBoth(left, right, held));
    start("right", () -> lockBoth(right, left, held));
    held.await();
    start("wants-monitor", () -> waitOn(LEDGER));
    start("wants-lock", LOCK::lock);
    start("wants-mutex", Subject::lockMutex);
  }

  private static void holdAll(CountDownLatch held) {
    synchronized (LEDGER) {
      LOCK.lock();
      lockMutex();
      held.countDown();
      while (true) {
        LockSupport.park();
      }
    }
  }

  private static void crossLocks() {
    ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
    CountDownLatch held = new CountDownLatch(locks.length);
    for (int i = 0; i < locks.length; i++) {
      int own = i;
      start(
          "crossed-" + own,
          () -> {
            locks[own].lock();
            held.countDown();
            held.await();
            locks[1 - own].lock();
          });
    }
  }

  private static void lockBoth(Object first, Object second, CountDownLatch held)
      throws InterruptedException {
    synchronized (first) {
      held.countDown();
      held.await();
      waitOn(second);
    }
  }

  /**
   * Once compiled without a safepoint in its loop, this keeps the collection waiting for minutes.
   */
  private static void hang() throws InterruptedException {
    for (int i = 0; i < 30_000; i++) {
      sink = countedLoop(20);
    }
    start(
        "counter",
        () -> {
          inLoop = true;
          sink = countedLoop(Integer.MAX_VALUE);
        });
    while (!inLoop) {
      Thread.sleep(10);
    }
    start("collector", () -> collectForever(100));
  }

  private static void collectForever(long pause) throws InterruptedException {
    while (true) {
      Thread.sleep(pause);
      System.gc();
    }
  }

  private static long countedLoop(int rounds) {
    long x = 1;
    for (int i = 0; i < rounds; i++) x = (x * x + i) % (x | 3) + 77777777777L % (x | 1) + x; // LOOP
    return x;
  }

  private static void signalSelf() {
    for (long round = 0; ; round++) {
      long lost = lostSignals(2000);
      System.out.println(lost == 0 ? "round " + round : "LOST " + lost);
    }
  }

  private static void alternate(String first, String second) {
    while (true) {
      inFirst(first);
      inSecond(second);
    }
  }

  private static void inFirst(String path) {
    runPlugin(path, 20_000_000);
  }

  private static void inSecond(String path) {
    runPlugin(path, 20_000_000);
  }

  static final class Middle implements Runnable {
    private final String leaf;

    Middle(String leaf) {
      this.leaf = leaf;
    }

    @Override
    public void run() {
      if (leaf.equals("spin")) {
        spin();
      } else if (leaf.equals("crash")) {
        crash();
      } else {
        sleep();
      }
    }
  }

  static final class Task implements Runnable {
    private final Body body;

    Task(Body body) {
      this.body = body;
    }

    @Override
    public void run() {
      try {
        body.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
