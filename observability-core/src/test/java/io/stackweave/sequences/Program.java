package io.stackweave.sequences;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.Inflater;

/** The application: threads that never move, a busy monitor, and work on demand that it counts. */
final class Program {
  static final List<String> STUCK = List.of("sleeper", "awaiter", "keeper", "queuer");
  static final int WRITERS = 12;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int NATIVE_BLOCK = 32 << 10;

  private final ReentrantLock gate = new ReentrantLock();
  private final Object journal = new Object();
  private final List<Object> leaked = new ArrayList<>();
  private final ExecutorService worker =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "worker"));

  /** A writer's waits so far. While it waits, less the time at which it began, so negative. */
  private final AtomicLongArray waits = new AtomicLongArray(WRITERS);

  /** Times count from here, so that they are larger than any sum of waits. */
  private final long epoch = System.nanoTime() - TimeUnit.DAYS.toNanos(1);

  private long cpuNanos;
  private long bursts;
  private long garbage;
  private long heapLeak;
  private long nativeLeak;

  @SuppressWarnings("unused") // It keeps the JIT from removing the work.
  private static volatile Object sink;

  /** The totals at one moment. */
  record Truth(
      long time,
      long cpuNanos,
      long bursts,
      long garbage,
      long heapLeak,
      long nativeLeak,
      long waitedNanos) {
    Truth since(Truth start) {
      return new Truth(
          time - start.time,
          cpuNanos - start.cpuNanos,
          bursts - start.bursts,
          garbage - start.garbage,
          heapLeak - start.heapLeak,
          nativeLeak - start.nativeLeak,
          waitedNanos - start.waitedNanos);
    }
  }

  interface Body {
    void run() throws Exception;
  }

  Program() throws Exception {
    startStuck("sleeper", this::sleeper);
    startStuck("awaiter", this::awaiter);
    startStuck("keeper", this::keeper);
    startStuck("queuer", this::queuer);
    for (int i = 0; i < WRITERS; i++) {
      int writer = i;
      start("writer-" + i, () -> writeForever(writer));
    }
    // Loading and linking would otherwise count as the work's.
    useHeap(false);
    useNativeMemory(false);
  }

  Truth truth() {
    long waited = 0;
    for (int writer = 0; writer < WRITERS; writer++) {
      long sum = waits.get(writer);
      waited += sum < 0 ? sum + now() : sum;
    }
    return new Truth(now(), cpuNanos, bursts, garbage, heapLeak, nativeLeak, waited);
  }

  void useCpu(boolean newThread) throws Exception {
    cpuNanos += run(newThread, Program::burn);
    bursts++;
  }

  void useHeap(boolean newThread) throws Exception {
    garbage += run(newThread, () -> allocatedBy(Program::makeGarbage));
    heapLeak += run(newThread, () -> allocatedBy(this::leakOnHeap));
  }

  void useNativeMemory(boolean newThread) throws Exception {
    run(newThread, Program::makeNativeGarbage);
    nativeLeak += run(newThread, this::leakNatively);
  }

  /** Only while no capture counts the leaks. */
  void forget() {
    leaked.clear();
  }

  private long now() {
    return System.nanoTime() - epoch;
  }

  private long run(boolean newThread, Callable<Long> work) throws Exception {
    FutureTask<Long> task = new FutureTask<>(work);
    if (newThread) {
      new Thread(task, "worker-brief").start();
    } else {
      worker.execute(task);
    }
    return task.get();
  }

  private static long burn() {
    long start = THREADS.getCurrentThreadCpuTime();
    long value = 1;
    while (THREADS.getCurrentThreadCpuTime() - start < TimeUnit.MILLISECONDS.toNanos(120)) {
      for (int i = 0; i < 20_000; i++) {
        value = value * 31 + i;
      }
    }
    sink = value;
    return THREADS.getCurrentThreadCpuTime() - start;
  }

  private static long allocatedBy(Runnable work) {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    work.run();
    return THREADS.getCurrentThreadAllocatedBytes() - before;
  }

  private static void makeGarbage() {
    for (int i = 0; i < 32_000; i++) {
      sink = new byte[1000];
    }
    sink = null;
  }

  private void leakOnHeap() {
    byte[][] pages = new byte[8_000][];
    for (int i = 0; i < pages.length; i++) {
      pages[i] = new byte[1000];
    }
    leaked.add(pages);
  }

  /** Each takes some kilobytes, and gives them back. */
  private static long makeNativeGarbage() {
    for (int i = 0; i < 1_000; i++) {
      new Inflater().end();
    }
    return 0;
  }

  private long leakNatively() {
    int blocks = 256;
    for (int i = 0; i < blocks; i++) {
      leaked.add(ByteBuffer.allocateDirect(NATIVE_BLOCK));
    }
    return (long) blocks * NATIVE_BLOCK;
  }

  private void sleeper() throws InterruptedException {
    Thread.sleep(TimeUnit.DAYS.toMillis(1));
  }

  private void awaiter() throws InterruptedException {
    new CountDownLatch(1).await();
  }

  private void keeper() throws InterruptedException {
    gate.lock();
    Thread.sleep(TimeUnit.DAYS.toMillis(1));
  }

  private void queuer() {
    gate.lock();
  }

  private void writeForever(int writer) throws InterruptedException {
    while (true) {
      waits.addAndGet(writer, -now());
      write(writer);
      LockSupport.parkNanos(100_000);
    }
  }

  private void write(int writer) throws InterruptedException {
    synchronized (journal) {
      waits.addAndGet(writer, now());
      Thread.sleep(3);
    }
  }

  private static void startStuck(String name, Body body) throws InterruptedException {
    Thread thread = start(name, body);
    while (!thread.getState().name().endsWith("WAITING")) {
      Thread.sleep(1);
    }
  }

  private static Thread start(String name, Body body) {
    Runnable task =
        () -> {
          try {
            body.run();
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        };
    Thread thread = new Thread(task, name);
    thread.start();
    return thread;
  }
}
