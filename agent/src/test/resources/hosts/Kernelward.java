import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/** Does known things in the kernel, one for each line of its input. */
public class Kernelward {
  static volatile long sink;

  public static void main(String[] arguments) throws Exception {
    for (int i = 0; arguments.length > 0 && i < Integer.parseInt(arguments[0]); i++) {
      start("idle-" + i, () -> LockSupport.park());
    }
    Field field = Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Unsafe unsafe = (Unsafe) field.get(null);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("ready");
    for (String line; (line = in.readLine()) != null; ) {
      if (line.equals("read")) {
        start("reader", Kernelward::readAndThink);
      } else if (line.equals("touch")) {
        System.out.println("few " + few(unsafe) + " many " + many(unsafe));
      } else if (line.equals("nap")) {
        nap(1000);
      }
      System.out.println("did " + line);
    }
  }

  static void start(String name, Runnable work) {
    Thread thread = new Thread(null, work, name, 256 << 10);
    thread.setDaemon(true);
    thread.start();
  }

  static void readAndThink() {
    byte[] bytes = new byte[8192];
    try (InputStream random = new FileInputStream("/dev/urandom")) {
      while (true) {
        random.read(bytes); // The line that reads.
        think(bytes);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static void think(byte[] bytes) {
    long value = 0;
    for (byte each : bytes) {
      value = value * 31 + each;
    }
    sink = value;
  }

  static long few(Unsafe unsafe) throws Exception {
    return touch(unsafe, 10_000);
  }

  static long many(Unsafe unsafe) throws Exception {
    return touch(unsafe, 30_000);
  }

  /** Returns the kernel's own count, which is that of the pages unless they are huge. */
  static long touch(Unsafe unsafe, long pages) throws Exception {
    long block = unsafe.allocateMemory(pages * 4096);
    long before = faults();
    for (long page = 0; page < pages; page++) {
      unsafe.putByte(block + page * 4096, (byte) 1);
    }
    long faults = faults() - before;
    unsafe.freeMemory(block);
    return faults;
  }

  static long faults() throws Exception {
    String stat = new String(Files.readAllBytes(Paths.get("/proc/thread-self/stat")));
    return Long.parseLong(stat.substring(stat.lastIndexOf(')')).split(" ")[8]);
  }

  static void nap(int times) throws Exception {
    try (Selector selector = Selector.open()) {
      for (int i = 0; i < times; i++) {
        selector.select(1);
      }
    }
  }
}
