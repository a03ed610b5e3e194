package io.stackweave.agent.hosts;

import java.io.IOException;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Compresses on one thread, and returns from main when its standard input ends. */
public final class Worker {
  private Worker() {}

  public static void main(String[] args) throws IOException {
    Thread worker = new Thread(Worker::work, "worker");
    worker.setDaemon(true);
    worker.start();
    System.out.println("ready");
    System.in.readAllBytes();
    System.out.println("threads in main's group: " + Thread.activeCount());
  }

  private static void work() {
    byte[] noise = new byte[1 << 18];
    new Random(1).nextBytes(noise);
    Deflater deflater = new Deflater();
    // Under half of the smallest region, so that G1 takes it for no humongous object.
    byte[] packed = new byte[noise.length + 4096];
    while (true) {
      deflater.reset();
      deflater.setInput(noise);
      deflater.finish();
      deflater.deflate(packed);
      LockSupport.parkNanos(10_000_000);
    }
  }
}
