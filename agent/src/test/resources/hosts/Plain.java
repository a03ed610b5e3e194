import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/** Does a little of everything that a profile can measure, on any JDK from 8 on. */
public final class Plain {
  private static final Object LOCK = new Object();
  static volatile Object sink;
  static Object[] kept;

  private Plain() {}

  public static void main(String[] arguments) throws Exception {
    start("holder", Plain::hold);
    start("waiter", Plain::hold);
    start("worker", Plain::work);
    // Whatever the work loads is loaded by now.
    Thread.sleep(500);
    System.out.println("ready");
    System.in.read();
  }

  private static void start(String name, Runnable step) {
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                step.run();
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
  }

  private static void hold() {
    synchronized (LOCK) {
      LockSupport.parkNanos(Long.MAX_VALUE);
    }
  }

  private static void work() {
    for (long end = System.nanoTime() + 3_000_000; System.nanoTime() < end; ) {
      sink = new byte[1024];
    }
    kept = new Object[] {kept, new byte[32 << 10], ByteBuffer.allocateDirect(32 << 10)};
    LockSupport.parkNanos(20_000_000);
  }
}
