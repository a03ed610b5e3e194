import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/**
 * A service that crashes in native code after a second. docs/guides/crash.md finds out why. Run it
 * with: ulimit -c unlimited; java -Xmx64m examples/troubles/Crash.java
 */
public final class Crash {
  private Crash() {}

  public static void main(String[] arguments) throws IOException {
    ByteBuffer segment = mapSegment();
    new Thread(() -> backUp(segment), "backup").start();
    new Thread(() -> retire(segment), "retention").start();
  }

  private static ByteBuffer mapSegment() throws IOException {
    Path path = Files.createTempFile("segment", ".log");
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 64 << 20);
    } finally {
      Files.delete(path);
    }
  }

  private static void backUp(ByteBuffer segment) {
    while (true) {
      compress(segment.duplicate());
    }
  }

  private static void compress(ByteBuffer segment) {
    Deflater deflater = new Deflater();
    deflater.setInput(segment);
    deflater.finish();
    byte[] block = new byte[1 << 20];
    while (!deflater.finished()) {
      deflater.deflate(block);
    }
    deflater.end();
  }

  private static void retire(ByteBuffer segment) {
    LockSupport.parkNanos(1_000_000_000);
    unmap(segment);
    recordRetirement();
  }

  /** Libraries do this to free a mapping without waiting for the garbage collector. */
  private static void unmap(ByteBuffer segment) {
    try {
      Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      field.setAccessible(true);
      field.getType().getMethod("invokeCleaner", ByteBuffer.class).invoke(field.get(null), segment);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void recordRetirement() {
    LockSupport.parkNanos(60_000_000_000L);
  }
}
