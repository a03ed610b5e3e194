import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Threads in every kind of wait, for Java 8 and later. Given an argument, it crashes instead. */
public class Tangle {
  static final class Left {}

  static final class Right {}

  static final class Ledger {}

  static final class Inbox {}

  static final class Config {
    static {
      rest();
    }
  }

  static final List<Thread> threads = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      crash();
    }
    Object left = new Left();
    Object right = new Right();
    CountDownLatch monitors = new CountDownLatch(2);
    start("left", () -> cross(left, right, monitors));
    start("right", () -> cross(right, left, monitors));

    ReentrantLock up = new ReentrantLock();
    ReentrantLock down = new ReentrantLock();
    CountDownLatch locks = new CountDownLatch(2);
    start("up", () -> cross(up, down, locks));
    start("down", () -> cross(down, up, locks));

    Object ledger = new Ledger();
    Thread holder = start("holder", () -> hold(ledger));
    until(holder, Thread.State.TIMED_WAITING);
    start("clerk \"one\" #7", () -> hold(ledger));
    start("clerk\ntwo", () -> hold(ledger));

    until(start("loader", () -> new Config()), Thread.State.TIMED_WAITING);
    Thread user = new Thread(() -> new Config(), "user");
    user.start();
    while (!Arrays.toString(user.getStackTrace()).contains("lambda$main")) {
      Thread.sleep(5);
    }

    // Both took this monitor, and gave it up to wait.
    Object inbox = new Inbox();
    start("reader-1", () -> read(inbox));
    start("reader-2", () -> read(inbox));
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      ThreadFactory factory =
          (ThreadFactory)
              Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      for (int i = 0; i < 3; i++) {
        Thread virtual = factory.newThread(Tangle::rest);
        virtual.start();
        threads.add(virtual);
      }
    } catch (NoSuchMethodException before21) {
      // It has no virtual threads.
    }
    for (Thread thread : threads) {
      while (thread.getState() == Thread.State.RUNNABLE) {
        Thread.sleep(5);
      }
    }
    while (!up.hasQueuedThreads() || !down.hasQueuedThreads()) {
      Thread.sleep(5);
    }
    Thread.sleep(100);
    System.out.println("ready");
    // Each line of input moves this thread on to another stack.
    for (int depth = 0; await(depth) >= 0; depth++) {}
    System.exit(0);
  }

  static int await(int depth) throws Exception {
    return depth > 0 ? await(depth - 1) : moved();
  }

  static int moved() throws Exception {
    System.out.println("waiting");
    return System.in.read();
  }

  static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.start();
    threads.add(thread);
    return thread;
  }

  static void until(Thread thread, Thread.State state) throws InterruptedException {
    while (thread.getState() != state) {
      Thread.sleep(5);
    }
  }

  static void meet(CountDownLatch both) {
    both.countDown();
    while (both.getCount() > 0) {
      Thread.yield();
    }
  }

  static void cross(Object first, Object second, CountDownLatch both) {
    synchronized (first) {
      meet(both);
      synchronized (second) {
        throw new AssertionError();
      }
    }
  }

  static void cross(ReentrantLock first, ReentrantLock second, CountDownLatch both) {
    first.lock();
    meet(both);
    second.lock();
  }

  static void hold(Object ledger) {
    synchronized (ledger) {
      rest();
    }
  }

  static void rest() {
    while (true) {
      LockSupport.parkNanos(1_000_000_000_000L);
    }
  }

  static void read(Object inbox) {
    synchronized (inbox) {
      try {
        inbox.wait();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static void crash() throws Exception {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field unsafe = type.getDeclaredField("theUnsafe");
    unsafe.setAccessible(true);
    type.getMethod("freeMemory", long.class).invoke(unsafe.get(null), 16L);
  }
}
