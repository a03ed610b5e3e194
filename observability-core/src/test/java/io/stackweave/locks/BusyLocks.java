package io.stackweave.locks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.internal.definitions.properties.Waits.Owner;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.outside.Dump;
import io.stackweave.testing.Loom;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Locks that change hands all the time. A thread's stack tells whether it holds its lock. */
final class BusyLocks {
  private static final List<String> TEAMS =
      List.of("monitor-sleeps", "monitor-spins", "lock-sleeps", "lock-spins");
  private static final int SIGHTINGS = 3;
  private static final int LEAST_DUMPS = 10;
  private static final int MOST_DUMPS = 400;
  private static final long STEP_NANOS = 1_000_000;

  private BusyLocks() {}

  interface Dumper {
    Recording dump() throws IOException;
  }

  /** Takes "platform", "virtual", or "wait" to be read from outside. */
  public static void main(String[] arguments) throws IOException {
    for (String team : TEAMS) {
      Object monitor = new Ledger();
      ReentrantLock lock = new ReentrantLock();
      boolean spins = team.endsWith("spins");
      Runnable turn =
          team.startsWith("lock") ? () -> inLock(lock, spins) : () -> inMonitor(monitor, spins);
      for (int i = 0; i < 4; i++) {
        start(team + "-" + i, arguments[0].equals("virtual"), turn, spins);
      }
    }
    if (arguments[0].equals("wait")) {
      System.out.println("ready");
      System.in.read();
    } else {
      try (Stackweave stackweave = Ways.open()) {
        check(() -> RecordedCapture.recordingOf(stackweave.snapshot("*-sleeps-*,*-spins-*")));
      }
    }
  }

  /** Takes dumps until each team's holder has been seen at work a few times. All must be right. */
  static void check(Dumper dumper) throws IOException {
    Map<String, Integer> seen = new HashMap<>();
    TEAMS.forEach(team -> seen.put(team, 0));
    int dumps = 0;
    for (; dumps < LEAST_DUMPS || Collections.min(seen.values()) < SIGHTINGS; dumps++) {
      assertThat(dumps).as("dumps, with these holders: " + seen).isLessThan(MOST_DUMPS);
      Dump dump = new Dump(dumper.dump());
      TEAMS.forEach(team -> seen.merge(team, countHolders(dump, team), Integer::sum));
    }
    System.out.println(dumps + " dumps, with these holders: " + seen);
  }

  private static int countHolders(Dump dump, String team) {
    List<Sample> samples =
        dump.recording().samples().stream()
            .filter(sample -> dump.thread(sample).name().startsWith(team))
            .toList();
    List<Waits> all = samples.stream().map(sample -> Waits.of(dump.thread(sample))).toList();
    assertThat(samples.stream().map(sample -> dump.thread(sample).name()))
        .as(dump::text)
        .doesNotHaveDuplicates();
    assertThat(
            all.stream()
                .filter(BusyLocks::isOurs)
                .map(Waits::owner)
                .filter(Objects::nonNull)
                .distinct())
        .as(dump::text)
        .hasSizeLessThan(2)
        .allMatch(
            owner -> samples.stream().anyMatch(it -> Owner.of(dump.thread(it)).equals(owner)));
    assertThat(all).as(dump::text).noneMatch(Waits::deadlocked);
    int atWork = 0;
    for (Sample sample : samples) {
      Waits waits = Waits.of(dump.thread(sample));
      if (all.stream()
          .anyMatch(it -> Owner.of(dump.thread(sample)).equals(it.owner()) && isOurs(it))) {
        assertThat(dump.names(sample)).as(dump::text).noneMatch(name -> name.endsWith(".outside"));
        assertThat(isOurs(waits)).as(dump::text).isFalse();
        atWork += dump.names(sample).stream().anyMatch(name -> name.endsWith(".inside")) ? 1 : 0;
      }
    }
    return atWork;
  }

  /** A thread may also wait for a lock of the JDK's, such as a class loader's. */
  private static boolean isOurs(Waits waits) {
    return waits.awaited() != null
        && waits.awaited().className().matches(".*(\\$Ledger|\\$NonfairSync)");
  }

  private static void start(String name, boolean virtual, Runnable turn, boolean spins) {
    Runnable loop =
        () -> {
          while (true) {
            turn.run();
            outside(spins);
          }
        };
    if (virtual && !spins) {
      startOneTurn(name, 0, turn);
    } else if (virtual) {
      Loom.start(name, loop);
    } else {
      Thread thread = new Thread(loop, name);
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** As in a server, where each request has a thread that ends long before a dump does. */
  private static void startOneTurn(String name, long number, Runnable turn) {
    Loom.start(
        name + "-" + number,
        () -> {
          turn.run();
          outside(false);
          startOneTurn(name, number + 1, turn);
        });
  }

  private static void inMonitor(Object monitor, boolean spins) {
    synchronized (monitor) {
      inside(spins);
    }
  }

  private static void inLock(ReentrantLock lock, boolean spins) {
    lock.lock();
    try {
      inside(spins);
    } finally {
      lock.unlock();
    }
  }

  private static void inside(boolean spins) {
    pass(spins, 3 * STEP_NANOS);
  }

  private static void outside(boolean spins) {
    pass(spins, STEP_NANOS);
  }

  private static void pass(boolean spins, long nanos) {
    for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
      LockSupport.parkNanos(spins ? 0 : nanos);
    }
  }

  private static final class Ledger {}
}
