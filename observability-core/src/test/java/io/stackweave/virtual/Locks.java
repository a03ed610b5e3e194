package io.stackweave.virtual;

import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.testing.Loom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** Queues, deadlocks and pins, among virtual threads and between them and platform threads. */
public final class Locks {
  private static final boolean MONITORS_PIN = Runtime.version().feature() < 24;
  private static final CountDownLatch NEVER = new CountDownLatch(1);

  private static final class Ledger {}

  private static final class Left {}

  private static final class Right {}

  private static final class Slow {
    static {
      Scenes.parkForever();
    }
  }

  private Locks() {}

  public static void main(String[] arguments) {
    try (Stackweave stackweave = Ways.open()) {
      queueOnALock();
      queueOnAMonitor();
      deadlockOnLocks();
      deadlockOnMonitors();
      waitWithATimeout();
      Scenes.await(Loom.start("initializer", Slow::new), WAITING);
      String dump = settled(stackweave);
      if (arguments.length > 0) {
        System.out.println(dump);
      }
      checkQueues(dump);
      checkDeadlocks(dump);
      checkPins(dump);
      checkCompiledPin(stackweave);
      checkBusyMonitor(stackweave);
    }
  }

  /** A thread says that it waits a moment before its carrier has gone to sleep. */
  private static String settled(Stackweave stackweave) {
    String dump = "";
    for (int attempt = 0;
        attempt < 50 && dump.split("# pinned: ", -1).length <= (MONITORS_PIN ? 6 : 1);
        attempt++) {
      dump = stackweave.snapshot("").render("text");
    }
    return dump;
  }

  private static void hold(Lock lock, Runnable body) {
    lock.lock();
    try {
      body.run();
    } finally {
      lock.unlock();
    }
  }

  private static void enter(Object monitor, Runnable body) {
    synchronized (monitor) {
      body.run();
    }
  }

  private static void slowCall() {
    Scenes.parkForever();
  }

  private static void queueOnALock() {
    Lock lock = new ReentrantLock();
    Scenes.await(Loom.start("lock-holder", () -> hold(lock, Locks::slowCall)), WAITING);
    for (int i = 0; i < 40; i++) {
      Scenes.await(Loom.start("lock-waiter-" + i, () -> hold(lock, () -> {})), WAITING);
    }
    Scenes.await(Scenes.platform("lock-platform", () -> hold(lock, () -> {})), WAITING);
  }

  private static void queueOnAMonitor() {
    Ledger ledger = new Ledger();
    Scenes.await(Loom.start("monitor-holder", () -> enter(ledger, Locks::slowCall)), WAITING);
    for (int i = 0; i < 2; i++) {
      Scenes.await(Loom.start("monitor-waiter-" + i, () -> enter(ledger, () -> {})), BLOCKED);
    }
    Scenes.await(Scenes.platform("monitor-platform", () -> enter(ledger, () -> {})), BLOCKED);
  }

  private static void deadlockOnLocks() {
    ReentrantLock one = new ReentrantLock();
    ReentrantLock other = new ReentrantLock();
    Phaser both = new Phaser(2);
    List<Thread> threads = new ArrayList<>();
    threads.add(
        Loom.start(
            "cross-virtual", () -> hold(one, () -> meet(both, () -> hold(other, () -> {})))));
    threads.add(
        Scenes.platform(
            "cross-platform", () -> hold(other, () -> meet(both, () -> hold(one, () -> {})))));
    while (!one.hasQueuedThreads() || !other.hasQueuedThreads()) {
      LockSupport.parkNanos(1_000_000);
    }
    threads.forEach(thread -> Scenes.await(thread, WAITING));
  }

  private static void deadlockOnMonitors() {
    Left left = new Left();
    Right right = new Right();
    Phaser both = new Phaser(2);
    Thread one =
        Loom.start("transfer-a", () -> enter(left, () -> meet(both, () -> enter(right, () -> {}))));
    Thread other =
        Loom.start("transfer-b", () -> enter(right, () -> meet(both, () -> enter(left, () -> {}))));
    Scenes.await(one, BLOCKED);
    Scenes.await(other, BLOCKED);
  }

  /** A cycle that a timeout will end is no deadlock. */
  private static void waitWithATimeout() {
    Lock one = new ReentrantLock();
    Lock other = new ReentrantLock();
    Phaser both = new Phaser(2);
    Thread patient =
        Loom.start("patient", () -> hold(one, () -> meet(both, () -> tryForAnHour(other))));
    Thread plain =
        Loom.start("plain", () -> hold(other, () -> meet(both, () -> hold(one, () -> {}))));
    Scenes.await(patient, TIMED_WAITING);
    Scenes.await(plain, WAITING);
  }

  private static void tryForAnHour(Lock lock) {
    try {
      assertThat(lock.tryLock(1, TimeUnit.HOURS) || NEVER.await(1, TimeUnit.HOURS)).isFalse();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void meet(Phaser both, Runnable then) {
    both.arriveAndAwaitAdvance();
    then.run();
  }

  private static void checkQueues(String dump) {
    assertThat(dump).contains("# \"lock-holder\" holds up 41 threads: ");
    assertThat(Scenes.entry(dump, "\"lock-holder\""))
        .contains("# holds: lock java.util.concurrent.locks.ReentrantLock$", "Locks.slowCall(");
    assertThat(Scenes.entry(dump, "40 virtual threads: \"lock-waiter-0\""))
        .containsPattern("\t# waits: lock \\S+, held by \"lock-holder\"\n");
    assertThat(Scenes.entry(dump, "\"lock-platform\"")).contains("held by \"lock-holder\"");

    assertThat(dump).contains("# \"monitor-holder\" holds up 3 threads: ");
    assertThat(Scenes.entry(dump, "\"monitor-holder\""))
        .contains("# holds: monitor " + Ledger.class.getName(), "Locks.slowCall(");
    assertThat(Scenes.entry(dump, "\"monitor-platform\"")).contains("held by \"monitor-holder\"");
    assertThat(
            Scenes.entry(
                dump, (MONITORS_PIN ? "" : "2 virtual threads: ") + "\"monitor-waiter-0\""))
        .containsPattern("# waits: monitor \\S+Ledger@\\w+, held by \"monitor-holder\"");
  }

  private static void checkDeadlocks(String dump) {
    String summary = dump.substring(0, dump.indexOf("\n\n\""));
    assertThat(summary)
        .containsPattern("#   \"cross-virtual\" waits for lock \\S+, held by \"cross-platform\"")
        .containsPattern("#   \"cross-platform\" waits for lock \\S+, held by \"cross-virtual\"")
        .containsPattern(
            "#   \"transfer-a\" waits for monitor \\S+Right@\\w+, held by \"transfer-b\"")
        .containsPattern(
            "#   \"transfer-b\" waits for monitor \\S+Left@\\w+, held by \"transfer-a\"");
    assertThat(dump).endsWith("Found 2 deadlocks.\n");
    assertThat(Scenes.entry(dump, "\"patient\""))
        .containsPattern("# waits: lock \\S+, held by \"plain\"");
  }

  private static void checkPins(String dump) {
    String carrier = "# pinned: to the carrier \"ForkJoinPool-1-worker-\\d+\", because ";
    assertThat(Scenes.entry(dump, "\"initializer\""))
        .containsPattern(carrier + "it runs the class initializer \\S+Slow.<clinit>\\(Locks.java:");
    assertThat(dump).containsPattern("# carries: virtual thread #\\d+ \"initializer\"");
    assertThat(dump).containsOnlyOnce("at io.stackweave.virtual.Locks$Slow.<clinit>");
    if (MONITORS_PIN) {
      assertThat(Scenes.entry(dump, "\"monitor-holder\""))
          .containsPattern(carrier + "it holds a monitor in \\S+Locks.enter\\(Locks.java:");
      assertThat(Scenes.entry(dump, "\"monitor-waiter-1\""))
          .containsPattern(carrier + "it waits to enter a monitor in \\S+Locks.enter\\(");
    } else {
      assertThat(dump).contains("# 1 virtual thread pinned to a carrier");
    }
  }

  private static void briefCall() {
    LockSupport.parkNanos(10_000_000);
  }

  /** The monitor changes hands while the snapshot is taken. */
  private static void checkBusyMonitor(Stackweave stackweave) {
    Object monitor = new Object();
    for (int i = 0; i < 4; i++) {
      Loom.start(
          "busy-" + i,
          () -> {
            while (true) {
              enter(monitor, Locks::briefCall);
              briefCall();
            }
          });
    }
    int found = 0;
    for (int attempt = 0; attempt < 200 && found < 3; attempt++) {
      String dump = stackweave.snapshot("busy-*").render("text");
      boolean inItsCall =
          Stream.of(dump.split("\n\n"))
              .anyMatch(
                  entry -> entry.contains("# holds: monitor") && entry.contains("briefCall("));
      found += inItsCall ? 1 : 0;
    }
    assertThat(found).isEqualTo(3);
  }

  private static synchronized void guarded(boolean stay) {
    if (stay) {
      slowCall();
    }
  }

  /** It gets compiled with {@link #guarded} inlined in it. */
  private static void compiledCaller(boolean stay) {
    guarded(stay);
  }

  private static void checkCompiledPin(Stackweave stackweave) {
    if (MONITORS_PIN) {
      for (int i = 0; i < 10_000; i++) {
        compiledCaller(false);
      }
      Scenes.await(Loom.start("compiled", () -> compiledCaller(true)), WAITING);
      String dump = "";
      for (int attempt = 0; attempt < 50 && !dump.contains("# pinned"); attempt++) {
        dump = stackweave.snapshot("compiled").render("text");
      }
      assertThat(dump)
          .contains("holds a monitor in " + Locks.class.getName() + ".guarded(", "# inlined");
    }
  }
}
