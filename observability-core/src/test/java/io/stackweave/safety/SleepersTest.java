package io.stackweave.safety;

import static io.stackweave.safety.Scenes.asleep;
import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.options;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.taken;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.properties.Waits;
import io.stackweave.testing.Jdk;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A thread that sleeps is left asleep, and is shown all the same. */
class SleepersTest {
  @TestFactory
  Stream<DynamicTest> sleepers() {
    return Checks.in(Jdk.JDK21, SleepersTest.class);
  }

  @Check
  static void callsThatDoNotRetryAreNotCutShort(Stackweave stackweave) {
    List<Thread> sleepers =
        Stream.of(
                daemon("poll", Natives::poll),
                daemon("epollWait", Natives::epollWait),
                daemon("sleep", Natives::sleep))
            .map(Scenes::asleep)
            .toList();
    List<Long> cpu = sleepers.stream().map(Scenes::cpuNanos).toList();
    long cpuProfile = stackweave.start(options("duration=10m interval=1ms"));
    Capture snapshot = stackweave.snapshot("");
    Capture wall = profile(stackweave, "event=wall duration=500ms interval=5ms");
    stackweave.stop(cpuProfile);
    for (Thread sleeper : sleepers) {
      String name = sleeper.getName();
      assertThat(stacks(snapshot, name))
          .contains("Java_io_stackweave_safety_Natives_" + name, "Natives." + name, "Thread.run");
      assertThat(weight(wall, name, "Natives." + name))
          .isBetween(Scenes.ticks(wall) * 9 / 10, Scenes.ticks(wall) + 1);
      assertThat(Scenes.samples(wall, name)).as("one heavy sample").hasSize(1);
    }
    assertThat(sleepers.stream().map(Scenes::cpuNanos)).containsExactlyElementsOf(cpu);
  }

  @Check
  static void norAreTheyWhenNoFileCanBeOpened(Stackweave stackweave) {
    Thread sleeper = asleep(daemon("starved", Natives::poll));
    long cpu = Scenes.cpuNanos(sleeper);
    long id = stackweave.start(options("event=wall duration=10m interval=400ms threads=starved"));
    long before = Natives.setLimit(Natives.OPEN_FILES, 0);
    try {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
    } finally {
      Natives.setLimit(Natives.OPEN_FILES, before);
    }
    await(
        "a sample",
        () -> stackweave.captures().stream().anyMatch(it -> it.id() == id && it.count() > 0));
    assertThat(stacks(stackweave.stop(id), "starved")).contains("Natives.poll");
    assertThat(Scenes.cpuNanos(sleeper)).isEqualTo(cpu);
  }

  @Check
  static void aWallProfileHoldsNoFile(Stackweave stackweave) {
    for (int i = 0; i < 20; i++) {
      spin("napping", () -> Thread.sleep(3));
    }
    long before = taken(stackweave);
    long id = stackweave.start(options("event=wall duration=10m interval=5ms"));
    await("samples", () -> taken(stackweave) > before + 200);
    await("a moment with no file open", () -> syscallFiles() == 0);
    stackweave.stop(id);
    assertThat(syscallFiles()).isZero();
  }

  private static int syscallFiles() {
    int count = 0;
    for (File link : Objects.requireNonNull(new File("/proc/self/fd").listFiles())) {
      try {
        count += Files.readSymbolicLink(link.toPath()).endsWith("syscall") ? 1 : 0;
      } catch (IOException closedMeanwhile) {
        // It is not held, then.
      }
    }
    return count;
  }

  @Check
  static void socketTimeoutsHold(Stackweave stackweave) throws IOException {
    long id = stackweave.start(options("event=wall duration=10m interval=1ms threads=main"));
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket server = new ServerSocket(0, 1, loopback)) {
      server.setSoTimeout(300);
      assertTimesOut(server::accept);
      try (Socket client = new Socket(loopback, server.getLocalPort())) {
        client.setSoTimeout(300);
        assertTimesOut(() -> assertThat(client.getInputStream().read()).isNegative());
      }
    }
    assertThat(weight(stackweave.stop(id), "main", "ServerSocket.accept")).isGreaterThan(200);
  }

  private static void assertTimesOut(Scenes.Body call) {
    long start = System.nanoTime();
    assertThatThrownBy(call::run).isInstanceOf(SocketTimeoutException.class);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isBetween(Duration.ofMillis(295), Duration.ofSeconds(5));
  }

  @Check
  static void aThreadThatMovesLosesItsOldStack(Stackweave stackweave) throws InterruptedException {
    Semaphore go = new Semaphore(0);
    Thread mover =
        asleep(
            daemon(
                "mover",
                () -> {
                  firstPlace(go);
                  secondPlace(go);
                }));
    long before = taken(stackweave);
    long id = stackweave.start(options("event=wall duration=10m interval=2ms threads=mover"));
    await("the first stack", () -> taken(stackweave) > before);
    go.release();
    asleep(mover);
    long moved = System.nanoTime();
    await("the second stack", () -> taken(stackweave) > before + 1);
    Thread.sleep(200);
    long ticksSince = (System.nanoTime() - moved) / 2_000_000;
    Capture wall = stackweave.stop(id);
    assertThat(weight(wall, "mover", "firstPlace")).isPositive();
    assertThat(weight(wall, "mover", "secondPlace")).isGreaterThanOrEqualTo(ticksSince - 1);
  }

  private static void firstPlace(Semaphore go) {
    go.acquireUninterruptibly();
  }

  private static void secondPlace(Semaphore go) {
    go.acquireUninterruptibly();
  }

  @Check
  static void aNativeThreadIsReadToItsStacksEndAndItsNapsAreToldApart(Stackweave stackweave) {
    Natives.startNapper();
    await("the napper", () -> stackweave.snapshot("napper").count() > 0);
    Capture wall = profile(stackweave, "event=wall interval=5ms threads=napper", 300);
    Natives.stopThreads();
    long shortNaps = weight(wall, "napper", "short_nap < nap_in_turns < ");
    assertThat(shortNaps).isGreaterThan(weight(wall, "napper") / 10);
    assertThat(weight(wall, "napper", "long_nap < nap_in_turns < ")).isGreaterThan(shortNaps);
    assertThat(stacks(wall, "napper")).doesNotContain("[gap");
    assertThat(Natives.pagesTouchedAboveNapper()).isZero();
  }

  @Check
  static void thePacerIsNotInItsOwnProfile(Stackweave stackweave) {
    Capture wall = profile(stackweave, "event=wall duration=200ms interval=5ms");
    assertThat(Scenes.threadNames(wall)).contains("main").doesNotContain("stackweave-pace");
  }

  /** libffi's frame is found through rbp, which the kernel does not tell. */
  @Check
  static void aMutexWaitUnderJnaIsShownWholeWithItsOwner(Stackweave stackweave)
      throws InterruptedException {
    Memory mutex = new Memory(64);
    mutex.clear();
    NativeLibrary libc = NativeLibrary.getInstance("c");
    Object[] arguments = {mutex};
    libc.getFunction("pthread_mutex_lock").invokeInt(arguments);
    AtomicInteger result = new AtomicInteger(-1);
    Thread locker =
        asleep(
            daemon(
                "locker",
                () -> result.set(libc.getFunction("pthread_mutex_lock").invokeInt(arguments))));
    Capture snapshot = stackweave.snapshot("");
    assertThat(stacks(snapshot, "locker"))
        .contains("mutex_lock", "Thread.run")
        .doesNotContain("[gap");
    assertThat(Waits.of(Scenes.location(snapshot, "locker")).owner().name()).isEqualTo("main");
    assertThat(result).hasValue(-1);
    libc.getFunction("pthread_mutex_unlock").invokeInt(arguments);
    locker.join();
    assertThat(result).hasValue(0);
    mutex.close();
  }

  @Check
  static void aWaitIsNeverShownBesideAnotherStack(Stackweave stackweave) {
    Object first = new HashSet<>();
    Object second = new ArrayList<>();
    spin(
        "restless",
        () -> {
          waitFirst(first);
          waitSecond(second);
        });
    for (int i = 0; i < 60; i++) {
      Capture snapshot = stackweave.snapshot("restless");
      Waits.Lock lock = Waits.of(Scenes.location(snapshot, "restless")).awaited();
      if (lock != null) {
        assertThat(stacks(snapshot, "restless"))
            .contains(lock.className().endsWith("HashSet") ? "waitFirst" : "waitSecond");
      }
    }
  }

  private static void waitFirst(Object blocker) {
    LockSupport.parkNanos(blocker, 300_000);
  }

  private static void waitSecond(Object blocker) {
    LockSupport.parkNanos(blocker, 300_000);
  }
}
