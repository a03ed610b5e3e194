import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs the generated class Chains, each of whose variables is a function of its frame's seed. Some
 * chains are compiled by C2, some by C1 and some not at all. Some threads stand in them while the
 * code is deoptimized, and others run through them, while a collector keeps moving everything.
 */
public class Stage {
  static final int WAITING = 60, RUNNING = 2, DEPTH = 9;
  static final CountDownLatch arrived = new CountDownLatch(WAITING);
  static final Object lock = new Object();
  static Shape shape = new Shape();
  static volatile boolean trap;
  static volatile Object garbage;
  static volatile long sink;
  static int passes = 1;

  static class Shape {
    int sides() {
      return 1;
    }
  }

  static class Square extends Shape {
    @Override
    int sides() {
      return 4;
    }
  }

  static class Pair {
    final int number;
    final String text;

    Pair(int number, String text) {
      this.number = number;
      this.text = text;
    }
  }

  static long mix(int seed, int salt) {
    long mixed = (seed * 1_000_003L + salt) * 0x9e3779b97f4a7c15L;
    return mixed ^ mixed >>> 29;
  }

  static String text(int seed, int salt) {
    return Long.toString(mix(seed, salt), 36);
  }

  static TimeUnit unit(int seed, int salt) {
    return TimeUnit.values()[(int) (mix(seed, salt) & 3)];
  }

  static int use(Object object) {
    garbage = object;
    return 1;
  }

  /** A seed's last two digits count the chains below it. */
  static long next(int seed) throws Exception {
    if (seed < 0) {
      return 0;
    }
    if (seed % 100 < DEPTH) {
      return Chains.enter((int) (mix(seed, 0) >>> 40), seed + 1);
    }
    if (Thread.currentThread().getName().startsWith("running")) {
      LockSupport.parkNanos(seed % 300 < 100 ? 2_000_000 : 0);
      return 0;
    }
    arrived.countDown();
    while (true) {
      if (seed / 100 % 3 == 0) {
        Thread.sleep(1_000_000);
      } else if (seed / 100 % 3 == 1 || isVirtual(seed / 100)) {
        LockSupport.park();
      } else {
        synchronized (lock) {
          lock.wait();
        }
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    for (int chain = 0; chain < Chains.COUNT; chain++) {
      int calls = chain % 4 == 0 ? 0 : chain % 4 == 1 ? 600 : 20_000;
      for (int call = 1; call <= calls; call++) {
        sink += Chains.enter(chain, -call);
      }
    }
    for (int number = 0; number < WAITING; number++) {
      while (number == WAITING * 2 / 3 && arrived.getCount() > WAITING - number) {
        Thread.sleep(1);
      }
      trap = number >= WAITING * 2 / 3;
      int seed = 100 * number;
      start("waiting-" + number, isVirtual(number), () -> run(seed));
    }
    arrived.await();
    shape = (Shape) Class.forName("Stage$Square").getDeclaredConstructor().newInstance();
    for (int number = 0; number < RUNNING; number++) {
      start("running-" + number, isVirtual(number), Stage::runOn);
    }
    System.out.println("ready");
    for (int round = 1; ; round++) {
      for (int block = 0; block < 2_000; block++) {
        garbage = new byte[1000];
      }
      if (round % 10 == 0) {
        System.gc();
      }
      Thread.sleep(20);
    }
  }

  static boolean isVirtual(int number) {
    return number % 2 == 1 && Boolean.getBoolean("virtual");
  }

  static void start(String name, boolean virtual, Runnable body) throws Exception {
    if (virtual) {
      Class<?> builder = Class.forName("java.lang.Thread$Builder");
      Method ofVirtual = Thread.class.getMethod("ofVirtual");
      Object named = builder.getMethod("name", String.class).invoke(ofVirtual.invoke(null), name);
      builder.getMethod("start", Runnable.class).invoke(named, body);
    } else {
      new Thread(body, name).start();
    }
  }

  static void runOn() {
    for (int round = 0; ; round = (round + 1) % 1_000_000) {
      run(100 * round);
    }
  }

  static void run(int seed) {
    try {
      sink += next(seed);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
