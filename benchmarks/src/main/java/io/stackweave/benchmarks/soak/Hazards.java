package io.stackweave.benchmarks.soak;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntBinaryOperator;
import java.util.zip.Deflater;

/** Threads that pull code, classes, threads and stacks from under a sampler, without end. */
final class Hazards {
  private static final int RTLD_NOW = 2;
  private static final int SMALL_STACK = 256 * 1024;

  private final Map<String, AtomicLong> rounds = new ConcurrentSkipListMap<>();
  private final ReentrantLock lock = new ReentrantLock();
  private volatile long sink;

  private interface Round {
    void run(long number) throws Exception;
  }

  /** Is loaded anew for each round, and compiled for one path before it takes the other. */
  public static final class ThrowAway implements IntBinaryOperator {
    @Override
    public int applyAsInt(int rounds, int surpriseAt) {
      int sum = 0;
      for (int i = 0; i < rounds; i++) {
        sum += step(i, surpriseAt);
      }
      return sum;
    }

    private static int step(int i, int surpriseAt) {
      return i == surpriseAt ? String.valueOf(i).length() : (i * 31) >>> 3;
    }
  }

  private static final class Loader extends ClassLoader {
    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }
  }

  void start() throws IOException {
    byte[] throwAway;
    try (InputStream in = Hazards.class.getResourceAsStream("Hazards$ThrowAway.class")) {
      throwAway = Objects.requireNonNull(in).readAllBytes();
    }
    repeat("unloading", 0, number -> unload(throwAway, number));
    repeat("deoptimization", 0, number -> deoptimize(throwAway));
    repeat("churn", 0, number -> churn());
    repeat("dlopen", 0, this::openLibrary);
    repeat("overflow", SMALL_STACK, number -> overflow());
    repeat("native-memory", 0, this::useNativeMemory);
    repeat("contention-1", 0, number -> contend());
    repeat("contention-2", 0, number -> contend());
    repeat("naps", 0, number -> Thread.sleep(1));
  }

  /** How many rounds each hazard has made. */
  Map<String, AtomicLong> rounds() {
    return rounds;
  }

  static long unloadedClasses() {
    return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
  }

  private void repeat(String name, long stackBytes, Round round) {
    AtomicLong count = new AtomicLong();
    rounds.put(name, count);
    Runnable loop =
        () -> {
          try {
            while (true) {
              round.run(count.get());
              count.incrementAndGet();
              // Leaves the walker some of a small machine, so that samples are dense.
              Thread.sleep(2);
            }
          } catch (Exception e) {
            throw new IllegalStateException(name + " failed", e);
          }
        };
    Thread thread = new Thread(null, loop, name, stackBytes);
    thread.setDaemon(true);
    thread.start();
  }

  private static IntBinaryOperator load(byte[] bytes) throws ReflectiveOperationException {
    return (IntBinaryOperator) new Loader().define(bytes).getConstructor().newInstance();
  }

  private void unload(byte[] bytes, long number) throws ReflectiveOperationException {
    sink = load(bytes).applyAsInt(100_000, -1);
    if (number % 64 == 63) {
      System.gc();
    }
  }

  private void deoptimize(byte[] bytes) throws ReflectiveOperationException {
    IntBinaryOperator code = load(bytes);
    for (int i = 0; i < 40; i++) {
      sink = code.applyAsInt(200_000, -1);
    }
    sink = code.applyAsInt(200_000, 150_000);
  }

  private void churn() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      threads.add(new Thread(() -> sink = new ThrowAway().applyAsInt(200_000, -1), "brief-" + i));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** The JDK ships two libraries that need nothing of the JVM, and that it has not loaded. */
  private void openLibrary(long number) {
    String name = number % 2 == 0 ? "libj2pkcs11.so" : "libj2gss.so";
    String path = Path.of(System.getProperty("java.home"), "lib", name).toString();
    NativeLibrary.getInstance(path, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW)).close();
  }

  /** A direct buffer is freed by another thread, and now and then a process is forked. */
  private void useNativeMemory(long number) throws IOException, InterruptedException {
    sink = ByteBuffer.allocateDirect(4096).capacity();
    new Deflater().end();
    if (number % 256 == 0) {
      sink = new ProcessBuilder("true").start().waitFor();
    }
  }

  private void contend() throws InterruptedException {
    synchronized (rounds) {
      Thread.sleep(3);
    }
    lock.lock();
    try {
      Thread.sleep(3);
    } finally {
      lock.unlock();
    }
  }

  private void overflow() {
    try {
      sink = descend(0);
    } catch (StackOverflowError expected) {
      sink = 0;
    }
  }

  private long descend(long depth) {
    return depth < 0 ? sink : descend(depth + 1) + depth;
  }
}
