import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Waiting virtual threads in the root and in an executor, which collections keep moving. */
public final class Crowd {
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final int EACH = 1_500;

  private Crowd() {}

  public static void main(String[] arguments) throws Exception {
    CountDownLatch held = new CountDownLatch(1);
    Thread.ofVirtual().name("holder").start(() -> hold(held));
    held.await();
    CountDownLatch near = new CountDownLatch(2 * EACH);
    ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
    for (int i = 0; i < EACH; i++) {
      Thread.ofVirtual().start(() -> idle(near));
      executor.execute(() -> queue(near));
    }
    near.await();
    while (LOCK.getQueueLength() < EACH) {
      Thread.sleep(10);
    }
    Thread.sleep(200);
    Thread.ofPlatform().daemon().start(Crowd::collect);
    System.out.println("ready");
    System.in.read();
  }

  private static void collect() {
    while (true) {
      LockSupport.parkNanos(Long.getLong("pause", 60) * 1_000_000);
      System.gc();
    }
  }

  private static void hold(CountDownLatch held) {
    LOCK.lock();
    idle(held);
  }

  private static void idle(CountDownLatch near) {
    near.countDown();
    while (true) {
      LockSupport.park();
    }
  }

  private static void queue(CountDownLatch near) {
    near.countDown();
    LOCK.lock();
  }
}
