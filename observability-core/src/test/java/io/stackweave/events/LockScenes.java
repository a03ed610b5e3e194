package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;

/** The event lock, with every kind of lock at once. */
final class LockScenes {
  private static final int ROUNDS = 3;
  private static final int HOLD_MILLIS = 500;

  /** A monitor's class. */
  static final class Ledger {}

  private static final Ledger LEDGER = new Ledger();
  private static final ReentrantLock REENTRANT = new ReentrantLock();
  private static final ReentrantReadWriteLock WRITTEN = new ReentrantReadWriteLock();
  private static final ReentrantReadWriteLock READ = new ReentrantReadWriteLock();
  private static final StampedLock STAMPED = new StampedLock();

  /** How the holder and the waiter each run something under a lock. */
  @SuppressWarnings("ImmutableEnumChecker") // Functions.
  enum Kind {
    MONITOR("LockScenes\\$Ledger", true, LockScenes::inMonitor, LockScenes::inMonitor),
    LOCK("locks.ReentrantLock", true, with(REENTRANT), with(REENTRANT)),
    WRITER(
        "locks.ReentrantReadWriteLock", true, with(WRITTEN.writeLock()), with(WRITTEN.readLock())),
    READER("locks.ReentrantReadWriteLock", false, with(READ.readLock()), with(READ.writeLock())),
    STAMP("locks.StampedLock", false, with(STAMPED.asWriteLock()), with(STAMPED.asWriteLock())),
    MUTEX("pthread_mutex_t", true, LockScenes::inMutex, LockScenes::inMutex);

    final String leaf;
    final boolean hasOwner;
    final Consumer<Runnable> holding;
    final Consumer<Runnable> waiting;

    Kind(String leaf, boolean hasOwner, Consumer<Runnable> holding, Consumer<Runnable> waiting) {
      this.leaf = leaf;
      this.hasOwner = hasOwner;
      this.holding = holding;
      this.waiting = waiting;
    }
  }

  private LockScenes() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    try (Stackweave stackweave = Ways.open()) {
      aWaitWithoutBeginningOrEndCountsAndIdlingDoesNot(stackweave);
      waitsAreTrueOnBothSides(stackweave);
      theJvmsOwnWaitsAreCountedApart(stackweave);
    }
  }

  private static void waitsAreTrueOnBothSides(Stackweave stackweave) throws Exception {
    Map<Kind, AtomicLong> waited = new EnumMap<>(Kind.class);
    Capture capture =
        during(
            stackweave,
            "event=lock",
            () -> {
              List<Thread> holders = new ArrayList<>();
              for (Kind kind : Kind.values()) {
                AtomicLong nanos = new AtomicLong();
                waited.put(kind, nanos);
                holders.add(Scenes.startThread("holder-" + kind, () -> hold(kind, nanos)));
              }
              for (Thread holder : holders) {
                holder.join();
              }
            });
    String waiters = capture.render("collapsed threads");
    String holders = capture.render("collapsed threads holders");
    waited.forEach(
        (kind, nanos) -> {
          String leaf = ";.*" + kind.leaf + "$";
          assertNear(
              waiters, "^\\[waiter-" + kind + " .*;[^;]*LockScenes.await" + leaf, nanos.get(), 15);
          String held =
              kind.hasOwner
                  ? "^\\[holder-"
                      + kind
                      + " .*Natives.slowCall;Java_io_stackweave_events_Natives_slowCall"
                  : "\\[gap: owner not known]";
          assertNear(holders, held + leaf, nanos.get(), 15);
        });
    assertThat(sum(holders, "")).isEqualTo(sum(waiters, "")).isEqualTo(capture.count());
  }

  private static void hold(Kind kind, AtomicLong waited) throws InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      List<Thread> waiters = new ArrayList<>();
      kind.holding.accept(
          () -> {
            for (int i = 0; i < 2; i++) {
              waiters.add(Scenes.startThread("waiter-" + kind, () -> await(kind, waited)));
            }
            Natives.slowCall(HOLD_MILLIS);
          });
      for (Thread waiter : waiters) {
        waiter.join();
      }
    }
  }

  private static void await(Kind kind, AtomicLong waited) {
    long start = System.nanoTime();
    kind.waiting.accept(() -> waited.addAndGet(System.nanoTime() - start));
  }

  private static void aWaitWithoutBeginningOrEndCountsAndIdlingDoesNot(Stackweave stackweave)
      throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(2);
    pool.submit(() -> {}).get();
    Scenes.startThread("latch", () -> new CountDownLatch(1).await());
    Scenes.startThread("semaphore", () -> new Semaphore(0).acquire());
    Object never = new Object();
    Scenes.startThread(
        "object-wait",
        () -> {
          synchronized (never) {
            while (true) {
              never.wait();
            }
          }
        });
    int[] array = {};
    synchronized (array) {
      Thread stuck =
          Scenes.startThread(
              "stuck",
              () -> {
                synchronized (array) {
                  array.notifyAll();
                }
              });
      while (stuck.getState() != Thread.State.BLOCKED) {
        Thread.sleep(1);
      }
      Capture capture =
          during(
              stackweave,
              "event=lock threads=stuck,pool-*,latch,semaphore,object-wait",
              () -> Thread.sleep(500));
      String stacks = capture.render("collapsed threads");
      assertNear(stacks, "^\\[stuck .*;int\\[]$", capture.duration().toNanos(), 15);
      assertThat(sum(stacks, "^\\[stuck ")).isEqualTo(capture.count());
      assertThat(sum(capture.render("collapsed threads holders"), "^\\[main "))
          .isEqualTo(capture.count());
    }
    pool.shutdown();
  }

  /** No test can make the real compilers collide, so a thread takes the name of one. */
  private static void theJvmsOwnWaitsAreCountedApart(Stackweave stackweave) throws Exception {
    Natives.lock();
    Scenes.startThread("C2 CompilerThread99", () -> inMutex(() -> {}));
    Capture all;
    do {
      all = during(stackweave, "event=lock threads=*", () -> Thread.sleep(50));
    } while (!all.render("collapsed threads").contains("CompilerThread99"));
    Capture usual = during(stackweave, "event=lock", () -> Thread.sleep(50));
    Natives.unlock();

    assertThat(usual.render("collapsed threads")).doesNotContain("CompilerThread");
    assertThat(usual.notes()).anyMatch(note -> note.contains("waited for its own locks"));
  }

  private static void inMonitor(Runnable body) {
    synchronized (LEDGER) {
      body.run();
    }
  }

  static void inMutex(Runnable body) {
    Natives.lock();
    body.run();
    Natives.unlock();
  }

  static Consumer<Runnable> with(Lock lock) {
    return body -> {
      lock.lock();
      try {
        body.run();
      } finally {
        lock.unlock();
      }
    };
  }
}
