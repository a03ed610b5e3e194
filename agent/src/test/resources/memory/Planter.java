import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Takes 200 MB in the way that each line of its input names. It also runs on JDK 8. */
public final class Planter {
  private static final int MB = 1 << 20;
  private static final List<Object> KEPT = new ArrayList<>();

  private static native void leak(int blocks, int bytes);

  private static native void freeBehindPins(int blocks, int bytes, boolean pinEach);

  private static native void touchStack(int bytes);

  private static native void startThreads(int threads, int bytes);

  private static native void map(int bytes);

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    System.out.println("ready");
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = in.readLine()) != null; ) {
      plant(line);
      System.out.println("planted " + line + ".");
    }
  }

  private static void plant(String way) throws Exception {
    switch (way) {
      case "buffers":
        for (int i = 0; i < 100 + 6400; i++) {
          KEPT.add(ByteBuffer.allocateDirect(i < 100 ? MB : 16 << 10));
        }
        break;
      case "leak":
        leak(2, 50 * MB);
        leak(100 << 10, 1 << 10);
        break;
      case "stacks":
        javaThreads(25, 4 * MB);
        startThreads(25, 4 * MB);
        break;
      case "file":
        try (RandomAccessFile file = new RandomAccessFile("planted.bin", "rw")) {
          KEPT.add(file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 200 * MB).load());
        }
        break;
      case "holes":
        freeBehindPins(200 << 6, 16 << 10, true);
        break;
      case "crumbs":
        freeBehindPins(200 * MB / 112, 100, false);
        break;
      case "mapping":
        map(200 * MB);
        break;
      default:
        throw new IllegalArgumentException(way);
    }
  }

  private static void javaThreads(int count, int bytes) throws InterruptedException {
    CountDownLatch touched = new CountDownLatch(count);
    Runnable task =
        () -> {
          touchStack(bytes);
          touched.countDown();
          while (true) {
            LockSupport.park();
          }
        };
    for (int i = 0; i < count; i++) {
      Thread thread = new Thread(null, task, "deep-" + i, 2L * bytes);
      thread.setDaemon(true);
      thread.start();
    }
    touched.await();
  }
}
