package io.stackweave.locks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.outside.Dump;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;

/** Threads that wait for an owner without having asked for a lock. */
final class IndirectWaits {
  private static final String PREFIX = "initialization of class " + IndirectWaits.class.getName();
  private static final Phaser BOTH_INITIALIZE = new Phaser(3);

  /** By waiter: what it waits for, and who holds that. */
  private static final Map<String, List<String>> EXPECTED =
      Map.of(
          "wait-prices", List.of(PREFIX + "$Taxes", "wait-taxes"),
          "wait-taxes", List.of(PREFIX + "$Prices", "wait-prices"),
          "wait-field", List.of(PREFIX + "$Prices", "wait-prices"),
          "wait-name", List.of(PREFIX + "$Prices", "wait-prices"),
          "wait-lookup", List.of(PREFIX + "$Taxes", "wait-taxes"),
          "wait-subclass", List.of(PREFIX + "$Prices", "wait-prices"),
          "wait-notified", List.of("monitor " + Ledger.class.getName(), "notifier"),
          "wait-timed-out", List.of("monitor " + Ledger.class.getName(), "notifier"),
          "wait-signalled", List.of("lock " + ReentrantLock.class.getName(), "signaller"),
          "wait-writer", List.of("lock " + ReentrantReadWriteLock.class.getName(), "writer"));

  static class Prices {
    static final int BASE = meet() + Taxes.RATE;
  }

  static final class Taxes {
    static final int RATE = meet() + Prices.BASE;
  }

  static final class Discounts extends Prices {}

  static final class Ledger {}

  private interface Body {
    Object run() throws Exception;
  }

  private IndirectWaits() {}

  /** Checks its own dump and lock profile, and then stays to be read from outside. */
  public static void main(String[] arguments) throws Exception {
    initializers();
    monitor();
    condition(new ReentrantLock(), "wait-signalled", "signaller");
    condition(new ReentrantReadWriteLock().writeLock(), "wait-writer", "writer");
    try (Stackweave stackweave = Ways.open()) {
      check(() -> RecordedCapture.recordingOf(stackweave.snapshot("")));
      checkProfile(
          stackweave.await(stackweave.start(CaptureOptions.parse("event=lock duration=500ms"))));
    }
    System.out.println("ready");
    System.in.read();
  }

  /** Threads take their time to get into place. */
  static void check(BusyLocks.Dumper dumper) throws IOException {
    Dump dump = new Dump(dumper.dump());
    for (int attempt = 0; attempt < 100 && !waitsIn(dump).equals(EXPECTED); attempt++) {
      dump = new Dump(dumper.dump());
    }
    assertThat(waitsIn(dump)).as(dump::text).isEqualTo(EXPECTED);
    assertThat(dump.text())
        .containsOnlyOnce("# DEADLOCK of 2 threads, which holds up 4 more")
        .contains("\t- waiting on the Class initialization monitor for " + Taxes.class.getName())
        .endsWith("\nFound 1 deadlock.\n");
  }

  private static Map<String, List<String>> waitsIn(Dump dump) {
    Map<String, List<String>> found = new HashMap<>();
    for (Location thread : dump.recording().definitions().locations()) {
      Waits waits = Waits.of(thread);
      if (waits.owner() != null) {
        String lock = waits.awaited().describe().replaceAll("(\\$NonfairSync)?@.*", "");
        found.put(thread.name(), List.of(lock, waits.owner().name()));
      }
    }
    return found;
  }

  private static void checkProfile(Capture capture) {
    double nanos = capture.duration().toNanos();
    Map<String, Long> waiters = byThread(capture.render("collapsed threads"));
    Map<String, Long> holders = byThread(capture.render("collapsed threads holders"));
    assertThat(waiters).doesNotContainKeys("unsignalled", "unnotified");
    EXPECTED.forEach(
        (waiter, expected) -> {
          long queue =
              EXPECTED.values().stream().filter(it -> it.contains(expected.get(1))).count();
          assertThat(waiters.getOrDefault(waiter, 0L) / nanos).as(waiter).isBetween(0.8, 1.2);
          assertThat(holders.get(expected.get(1)))
              .as(waiter)
              .isEqualTo(queue * waiters.get(waiter));
        });
    assertThat(capture.render("collapsed")).contains(";" + PREFIX + "$Prices ");
  }

  private static Map<String, Long> byThread(String collapsed) {
    return collapsed
        .lines()
        .collect(
            Collectors.toMap(
                line -> line.substring(1, line.indexOf(' ')),
                line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)),
                Long::sum));
  }

  private static void initializers() {
    start("wait-prices", () -> Prices.BASE);
    start("wait-taxes", () -> Taxes.RATE);
    meet();
    start("wait-field", () -> Prices.BASE);
    start("wait-name", () -> Class.forName(Prices.class.getName()));
    start("wait-lookup", () -> MethodHandles.lookup().ensureInitialized(Taxes.class));
    start("wait-subclass", Discounts::new);
  }

  private static int meet() {
    return BOTH_INITIALIZE.arriveAndAwaitAdvance();
  }

  private static void monitor() {
    Ledger ledger = new Ledger();
    await(start("wait-notified", () -> waitOn(ledger, 0)), Thread.State.WAITING);
    await(start("unnotified", () -> waitOn(ledger, 0)), Thread.State.WAITING);
    Thread timed = start("wait-timed-out", () -> waitOn(ledger, 100));
    await(timed, Thread.State.TIMED_WAITING);
    start(
        "notifier",
        () -> {
          synchronized (ledger) {
            ledger.notify();
            return stay();
          }
        });
    await(timed, Thread.State.BLOCKED);
  }

  private static Object waitOn(Object monitor, long millis) throws InterruptedException {
    synchronized (monitor) {
      while (true) {
        monitor.wait(millis);
      }
    }
  }

  private static void condition(Lock lock, String waiter, String holder) {
    Condition condition = lock.newCondition();
    Body waits =
        () -> {
          lock.lockInterruptibly();
          while (true) {
            condition.await();
          }
        };
    await(start(waiter, waits), Thread.State.WAITING);
    await(start("unsignalled", waits), Thread.State.WAITING);
    start(
        holder,
        () -> {
          lock.lockInterruptibly();
          condition.signal();
          return stay();
        });
  }

  private static Object stay() throws InterruptedException {
    while (true) {
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  private static void await(Thread thread, Thread.State state) {
    while (thread.getState() != state) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static Thread start(String name, Body body) {
    Thread thread = new Thread(new FutureTask<>(body::run), name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
