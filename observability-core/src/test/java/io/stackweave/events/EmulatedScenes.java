package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.during;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * One scene for each event, with few samples. Under an emulator the walker cannot keep up with the
 * other scenes, so their samples are thinned out and their totals scatter.
 */
final class EmulatedScenes {
  private static final int COUNT = 200;
  private static final int SIZE = 64 << 10;
  private static final long BYTES = (long) COUNT * SIZE;
  private static final long HOLD_NANOS = 2_000_000_000;
  private static final List<byte[]> kept = new ArrayList<>();

  private EmulatedScenes() {}

  /** Takes the libraries mutex, memory and plugin. */
  public static void main(String[] libraries) throws Exception {
    System.load(libraries[0]);
    System.load(libraries[1]);
    try (Stackweave stackweave = Stackweave.open()) {
      nativeMemory(stackweave, libraries[2]);
      heap(stackweave);
      locks(stackweave);
    }
  }

  private static void nativeMemory(Stackweave stackweave, String plugin) throws Exception {
    long all = Scenes.start(stackweave, "event=native-alloc interval=256KB");
    String live =
        during(
                stackweave,
                "event=native-live interval=256KB",
                () -> {
                  Natives.leakEveryWay(COUNT, SIZE);
                  Natives.runPlugin(plugin, false, false, 8 * COUNT, SIZE);
                  Natives.freeEveryWay(COUNT, SIZE);
                })
            .render("collapsed");
    assertNear(live, "EmulatedScenes.main;.*Natives.leakEveryWay;.*;by_", 8 * BYTES, 25);
    assertNear(live, "Natives.runPlugin;.*;plugin_leak;malloc$", 8 * BYTES, 25);
    assertThat(sum(live, "freeEveryWay;.*;by_|plugin_churn")).isZero();
    assertNear(
        stackweave.stop(all).render("collapsed"), "Natives.freeEveryWay;", BYTES * 15 / 2, 25);
  }

  private static void heap(Stackweave stackweave) throws Exception {
    long all = Scenes.start(stackweave, "event=alloc interval=256KB");
    String live =
        during(
                stackweave,
                "event=live interval=256KB",
                () -> {
                  allocate();
                  System.gc();
                })
            .render("collapsed");
    assertNear(live, "EmulatedScenes.allocate;byte\\[]$", 8 * BYTES, 25);
    assertNear(
        stackweave.stop(all).render("collapsed"),
        "EmulatedScenes.allocate;byte\\[]$",
        16 * BYTES,
        25);
  }

  private static void allocate() {
    for (int i = 0; i < 8 * COUNT; i++) {
      kept.add(new byte[SIZE]);
      kept.set(i, new byte[SIZE]);
    }
  }

  private static void locks(Stackweave stackweave) throws Exception {
    ReentrantLock lock = new ReentrantLock();
    String waits =
        during(
                stackweave,
                "event=lock",
                () -> {
                  contend(EmulatedScenes::inMonitor);
                  contend(body -> between(lock::lock, body, lock::unlock));
                  contend(body -> between(Natives::lock, body, Natives::unlock));
                })
            .render("collapsed");
    for (String leaf : List.of("java.lang.Class", "locks.ReentrantLock", "pthread_mutex_t")) {
      assertNear(waits, "EmulatedScenes.*" + leaf + "$", HOLD_NANOS, 40);
    }
  }

  private static void contend(Consumer<Runnable> underLock) throws InterruptedException {
    List<Thread> waiters = new ArrayList<>();
    underLock.accept(
        () -> {
          waiters.add(Scenes.startThread("waiter", () -> underLock.accept(() -> {})));
          Natives.slowCall((int) (HOLD_NANOS / 1_000_000));
        });
    waiters.get(0).join();
  }

  private static synchronized void inMonitor(Runnable body) {
    body.run();
  }

  private static void between(Runnable before, Runnable body, Runnable after) {
    before.run();
    body.run();
    after.run();
  }
}
