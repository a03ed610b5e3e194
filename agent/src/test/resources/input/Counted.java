import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Unsafe;

/**
 * Does each kind of work in a thread of its own, and prints that thread's name, how much it did,
 * and how long it took. Given an argument, it only spins, and for ever.
 */
public class Counted {
  static final long HOLD_MILLIS = 300;
  static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  static final List<Object> kept = new ArrayList<>(30_000);
  static volatile Object garbage;
  static volatile long sum;
  static Unsafe unsafe;

  public static void main(String[] args) throws Exception {
    while (args.length > 0) {
      spin();
    }
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    unsafe = (Unsafe) field.get(null);
    start("spin", Counted::spin).join();
    start("rest", Counted::rest).join();
    start("keep", () -> allocate(30_000, true)).join();
    start("drop", () -> allocate(300_000, false)).join();
    start("keep-native", () -> malloc(20_000, true)).join();
    start("drop-native", () -> malloc(100_000, false)).join();

    Object monitor = new Object();
    Thread waiter;
    synchronized (monitor) {
      waiter = start("monitor", () -> enter(monitor));
      holdUp(waiter, Thread.State.BLOCKED);
    }
    waiter.join();
    ReentrantLock lock = new ReentrantLock();
    lock.lock();
    waiter = start("lock", () -> take(lock));
    holdUp(waiter, Thread.State.WAITING);
    lock.unlock();
    waiter.join();
    garbage = null;
    System.gc();
  }

  static Thread start(String name, Callable<Long> work) {
    Callable<Long> timed =
        () -> {
          long start = System.nanoTime();
          long amount = work.call();
          long nanos = System.nanoTime() - start;
          System.out.println(name + " " + amount + " " + nanos);
          return amount;
        };
    Thread thread = new Thread(new FutureTask<>(timed), name);
    thread.start();
    return thread;
  }

  static long spin() {
    long start = THREADS.getCurrentThreadCpuTime();
    while (THREADS.getCurrentThreadCpuTime() - start < 700_000_000) {
      tick();
    }
    return THREADS.getCurrentThreadCpuTime() - start;
  }

  static void tick() {
    for (int i = 0; i < 100_000; i++) {
      sum += i;
    }
  }

  static long rest() throws InterruptedException {
    Thread.sleep(500);
    return 500_000_000;
  }

  static long allocate(int arrays, boolean keep) {
    for (int i = 0; i < arrays; i++) {
      garbage = new byte[1008];
      if (keep) {
        kept.add(garbage);
      }
    }
    return 1024L * arrays;
  }

  static long malloc(int blocks, boolean keep) {
    for (int i = 0; i < blocks; i++) {
      long address = unsafe.allocateMemory(1000);
      if (!keep) {
        unsafe.freeMemory(address);
      }
    }
    return 1000L * blocks;
  }

  static void holdUp(Thread waiter, Thread.State state) throws InterruptedException {
    while (waiter.getState() != state) {
      Thread.sleep(1);
    }
    Thread.sleep(HOLD_MILLIS);
  }

  static long enter(Object monitor) {
    synchronized (monitor) {
      return HOLD_MILLIS * 1_000_000;
    }
  }

  static long take(ReentrantLock lock) {
    lock.lock();
    return HOLD_MILLIS * 1_000_000;
  }
}
