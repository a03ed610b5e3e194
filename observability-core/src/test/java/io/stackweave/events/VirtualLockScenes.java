package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.testing.Loom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Virtual threads as waiters and holders. Each waits through the whole capture. */
final class VirtualLockScenes {
  private static final int CROWD = 2_000;
  private static final int IDLE = 20_000;

  static final class Ledger {}

  private VirtualLockScenes() {}

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    System.setProperty("jdk.virtualThreadScheduler.parallelism", "8");
    List<Scene> scenes = new ArrayList<>();
    for (int sides = 1; sides < 4; sides++) {
      boolean virtualWaiter = (sides & 1) != 0;
      boolean virtualHolder = (sides & 2) != 0;
      scenes.add(
          new Scene("monitor" + sides, "\\$Ledger", monitor(), virtualWaiter, virtualHolder));
      scenes.add(new Scene("lock" + sides, "ReentrantLock", lock(), virtualWaiter, virtualHolder));
    }
    scenes.add(new Scene("mutex", "pthread_mutex_t", LockScenes::inMutex, true, false));
    for (Scene scene : scenes) {
      scene.start(1);
    }
    try (Stackweave stackweave = Ways.open()) {
      Capture capture =
          during(stackweave, "event=lock threads=waiter-*", () -> Thread.sleep(1_500));
      long nanos = capture.duration().toNanos();
      String waiters = capture.render("collapsed threads");
      String holders = capture.render("collapsed threads holders");
      for (Scene scene : scenes) {
        assertNear(
            waiters,
            "^\\[waiter-" + scene.name + "\\b.*Scene.await;.*" + scene.leaf + "$",
            nanos,
            15);
        assertNear(holders, "Scene.hold;.*" + scene.leaf + "$", sum(waiters, scene.leaf + "$"), 15);
      }

      new Scene("crowd", "", lock(), true, true).start(CROWD);
      capture = during(stackweave, "event=lock threads=*-crowd", () -> Thread.sleep(1_000));
      assertNear(
          capture.render("collapsed holders"),
          "Scene.hold;",
          CROWD * capture.duration().toNanos(),
          15);
      assertThat(capture.notes()).anyMatch(note -> note.contains("too many virtual threads"));

      aFewWaitersAmongVeryManyIdleThreadsCountInFull(stackweave);
    }
  }

  private static void aFewWaitersAmongVeryManyIdleThreadsCountInFull(Stackweave stackweave)
      throws Exception {
    CountDownLatch idle = new CountDownLatch(IDLE);
    Scene few = new Scene("few", "", lock(), true, true);
    for (int i = 0; i < IDLE; i++) {
      Loom.start("idle-few", () -> few.hold(idle));
    }
    idle.await();
    few.start(3);
    Capture capture = during(stackweave, "event=lock threads=*-few", () -> Thread.sleep(700));
    assertNear(capture.render("collapsed"), "Scene.await;", 3 * capture.duration().toNanos(), 15);
    assertThat(capture.notes()).noneMatch(note -> note.contains("too many virtual threads"));
  }

  private record Scene(
      String name,
      String leaf,
      Consumer<Runnable> under,
      boolean virtualWaiter,
      boolean virtualHolder) {
    void start(int waiters) throws InterruptedException {
      CountDownLatch held = new CountDownLatch(1);
      CountDownLatch near = new CountDownLatch(waiters);
      run("holder-" + name, virtualHolder, () -> under.accept(() -> hold(held)));
      held.await();
      for (int i = 0; i < waiters; i++) {
        run("waiter-" + name, virtualWaiter, () -> await(near));
      }
      near.await();
    }

    void hold(CountDownLatch held) {
      held.countDown();
      while (true) {
        LockSupport.park();
      }
    }

    void await(CountDownLatch near) {
      near.countDown();
      under.accept(() -> {});
    }
  }

  private static void run(String name, boolean virtual, Runnable body) {
    if (virtual) {
      Loom.start(name, body);
    } else {
      Scenes.startThread(name, body::run);
    }
  }

  private static Consumer<Runnable> monitor() {
    Ledger ledger = new Ledger();
    return body -> {
      synchronized (ledger) {
        body.run();
      }
    };
  }

  private static Consumer<Runnable> lock() {
    return LockScenes.with(new ReentrantLock());
  }
}
