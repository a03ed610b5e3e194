import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

/** Keeps memory in the ways that its input names, as in "map 20". It runs on JDK 8 too. */
public class Hoarder {
  static final Map<Integer, Visit> CACHE = new HashMap<>();
  static final ThreadLocal<List<Visit>> CONTEXT = ThreadLocal.withInitial(ArrayList::new);
  static final Bus BUS = new Bus();
  static final List<Object> PLUGINS = new ArrayList<>();
  static final List<ByteBuffer> BUFFERS = new ArrayList<>();
  static final List<Object> ONE = new LinkedList<>(), OTHER = new ArrayList<>();
  static final List<Object> BALLAST = new ArrayList<>();
  static Knot graph;
  static Object soft, weak;
  static volatile Object sink;

  static final class Visit {
    final byte[] page = new byte[984];
  }

  static final class Bus {
    final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  }

  static final class Listener implements Runnable {
    final long[] state = new long[8192];

    @Override
    public void run() {}
  }

  public static final class Plugin {
    static final byte[] DATA = new byte[400_000];
  }

  static final class Knot {
    Knot left, right;
    Object load;
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String order : arguments) {
      obey(order.split("="));
    }
    System.out.println("ready");
    for (String line; (line = input.readLine()) != null; ) {
      obey(line.split("="));
      System.out.println("done " + line);
    }
    Thread.sleep(Long.MAX_VALUE);
  }

  static void obey(String[] order) throws Exception {
    int megabytes = order.length > 1 ? Integer.parseInt(order[1]) : 0;
    switch (order[0]) {
      case "map":
        for (int i = 0; i < 1000 * megabytes; i++) {
          synchronized (CACHE) {
            CACHE.put(CACHE.size(), new Visit());
          }
        }
        break;
      case "thread-local":
        for (int i = 0; i < 10; i++) {
          inThread("worker-" + i, ready -> fillAndWait(CONTEXT.get(), 100 * megabytes, ready));
        }
        break;
      case "local":
        inThread("keeper", ready -> keepInCompiledFrame(megabytes, ready));
        break;
      case "listeners":
        for (int i = 0; i < 16 * megabytes; i++) {
          BUS.listeners.add(new Listener());
        }
        break;
      case "loaders":
        URL[] path = {Hoarder.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < megabytes * 5 / 2; i++) {
          ClassLoader loader = new URLClassLoader(path, null);
          PLUGINS.add(loader.loadClass("Hoarder$Plugin").getConstructor().newInstance());
        }
        break;
      case "direct":
        for (int i = 0; i < megabytes; i++) {
          BUFFERS.add(ByteBuffer.allocateDirect(1 << 20).slice());
        }
        break;
      case "shared":
        fill(ONE, 1000 * megabytes);
        OTHER.addAll(ONE);
        break;
      case "soft":
        soft = new SoftReference<>(new byte[megabytes << 20]);
        break;
      case "weak":
        weak = new WeakReference<>(new byte[megabytes << 20]);
        break;
      case "graph":
        tangle(10_000 * megabytes);
        break;
      case "churn":
        inThread("churner", Hoarder::churn);
        break;
      case "scribble":
        inThread("scribbler", Hoarder::scribble);
        break;
      case "mark":
        inThread("marker", Hoarder::collectForEver);
        break;
      case "fill":
        fillHeapBut(megabytes);
        break;
      case "gc":
        System.gc();
        break;
      default:
        throw new IllegalArgumentException(order[0]);
    }
  }

  interface Work {
    void run(CountDownLatch ready) throws Exception;
  }

  static void inThread(String name, Work work) throws InterruptedException {
    CountDownLatch ready = new CountDownLatch(1);
    Runnable body =
        () -> {
          try {
            work.run(ready);
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        };
    new Thread(body, name).start();
    ready.await();
  }

  static void fill(List<? super Visit> list, int count) {
    for (int i = 0; i < count; i++) {
      list.add(new Visit());
    }
  }

  static void fillAndWait(List<Visit> list, int count, CountDownLatch ready) throws Exception {
    fill(list, count);
    ready.countDown();
    Thread.sleep(Long.MAX_VALUE);
  }

  static void keepInCompiledFrame(int megabytes, CountDownLatch ready) throws Exception {
    for (int i = 0; i < 30_000; i++) {
      keep(0, new CountDownLatch(1), new CountDownLatch(0));
    }
    keep(1000 * megabytes, ready, new CountDownLatch(1));
  }

  static void keep(int count, CountDownLatch ready, CountDownLatch end) throws Exception {
    List<Visit> kept = new ArrayList<>();
    fill(kept, count);
    ready.countDown();
    end.await();
    sink = kept;
  }

  /** A random graph, with cycles and with much that is shared. */
  static void tangle(int count) {
    Random random = new Random(7);
    Knot[] knots = new Knot[count];
    for (int i = 0; i < count; i++) {
      knots[i] = new Knot();
      knots[i].load = i % 3 == 0 ? new long[random.nextInt(50)] : new Object[] {new Object()};
    }
    for (int i = 0; i < count; i++) {
      knots[i].left = knots[Math.min(count - 1, i + 1 + random.nextInt(3))];
      knots[i].right = knots[random.nextInt(count)];
    }
    graph = knots[0];
  }

  /** Makes garbage, and has the map's table and entries in its frames meanwhile. */
  static void churn(CountDownLatch ready) {
    ready.countDown();
    while (true) {
      synchronized (CACHE) {
        for (Visit visit : CACHE.values()) {
          sink = visit.page.clone();
        }
      }
      sink = new byte[4096];
    }
  }

  /** Writes to every page of the map as fast as it can. */
  static void scribble(CountDownLatch ready) {
    Visit[] visits = CACHE.values().toArray(new Visit[0]);
    ready.countDown();
    while (true) {
      for (int i = 0; i < visits.length; i += 3) {
        visits[i].page[0]++;
      }
    }
  }

  static void collectForEver(CountDownLatch ready) throws InterruptedException {
    ready.countDown();
    while (true) {
      System.gc();
      Thread.sleep(1);
    }
  }

  static void fillHeapBut(int megabytes) {
    byte[][] reserve = new byte[16 * megabytes][64 << 10];
    try {
      while (true) {
        BALLAST.add(new long[2048]);
      }
    } catch (OutOfMemoryError full) {
      sink = reserve;
      sink = reserve = null;
    }
  }
}
