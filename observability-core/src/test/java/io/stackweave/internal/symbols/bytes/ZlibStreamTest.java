package io.stackweave.internal.symbols.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Jdk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;

class ZlibStreamTest {
  @Test
  void inflatingKeepsNoCollectionFromRunning() {
    assertThat(Jdk.JDK17.main(List.of("-XX:+UseG1GC", "-Xmx64m"), Collecting.class).run())
        .contains("10 full collections");
  }

  /** JDK 17 drops a System.gc that comes while native code holds an array. */
  public static final class Collecting {
    private Collecting() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
      byte[] plain = new byte[1 << 20];
      Random random = new Random(1);
      for (int i = 0; i < plain.length; i++) {
        plain[i] = (byte) random.nextInt(16);
      }
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (DeflaterOutputStream out = new DeflaterOutputStream(packed)) {
        out.write(plain);
      }
      ZlibStream.prepare();
      ZlibStream stream = new ZlibStream(Bytes.of(packed.toByteArray()).from(2));
      Thread reader =
          new Thread(
              () -> {
                while (true) {
                  stream.next(plain, plain.length);
                  stream.rewind();
                }
              });
      reader.setDaemon(true);
      reader.start();
      for (int i = 0; i < 10; i++) {
        Thread.sleep(10);
        System.gc();
      }
      long full = ManagementFactory.getGarbageCollectorMXBeans().get(1).getCollectionCount();
      System.out.println(reader.isAlive() ? full + " full collections" : "the reader failed");
    }
  }
}
