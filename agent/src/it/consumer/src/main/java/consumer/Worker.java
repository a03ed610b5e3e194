package consumer;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.otel.ProfileExporter;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Uses Stackweave as a library, and compresses until its standard input ends. */
public final class Worker {
  private Worker() {}

  public static void main(String[] args) throws IOException {
    Settings settings = Settings.fromEnvironment();
    Stackweave stackweave = Stackweave.open(settings);
    try (ProfileExporter exporter = ProfileExporter.create(stackweave, settings);
        stackweave;
        JmxBridge bridge = JmxBridge.start(stackweave, settings, CaptureExporter.of(exporter))) {
      Thread worker = new Thread(Worker::work, "worker");
      worker.setDaemon(true);
      worker.start();
      System.out.println("ready\n" + bridge.status());
      System.in.readAllBytes();
    }
  }

  private static void work() {
    byte[] noise = new byte[1 << 18];
    new Random(1).nextBytes(noise);
    Deflater deflater = new Deflater();
    byte[] packed = new byte[2 * noise.length];
    while (true) {
      deflater.reset();
      deflater.setInput(noise);
      deflater.finish();
      deflater.deflate(packed);
      LockSupport.parkNanos(10_000_000);
    }
  }
}
