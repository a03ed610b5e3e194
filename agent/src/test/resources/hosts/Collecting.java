import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a heap of small arrays, churns in one thread, and does what each line of its input says.
 */
public class Collecting {
  static Object[] kept;
  static volatile Object sink;
  static volatile boolean churns;

  public static void main(String[] arguments) throws Exception {
    kept = new Object[Integer.parseInt(arguments[0])];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = new int[2];
    }
    System.gc();
    Thread worker = new Thread(Collecting::work, "worker");
    worker.setDaemon(true);
    worker.start();
    System.out.println("ready");
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      if (line.equals("churn")) {
        churns = true;
      } else if (line.equals("spiral")) {
        new Thread(Collecting::collectForEver, "collector").start();
      } else if (line.startsWith("collect")) {
        System.gc();
      } else {
        Thread.getAllStackTraces();
      }
      System.out.println("did " + line);
    }
  }

  static void collectForEver() {
    while (true) {
      System.gc();
      LockSupport.parkNanos(20_000_000);
    }
  }

  static void work() {
    Random random = new Random(1);
    while (true) {
      innocent(random);
    }
  }

  static void innocent(Random random) {
    for (int i = 0; i < 1000; i++) {
      int slot = random.nextInt(kept.length);
      if (churns) {
        sink = new byte[400];
        kept[slot] = i % 200 == 0 ? new int[2] : kept[slot];
      }
    }
  }
}
