package io.stackweave.virtual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import io.stackweave.Ways;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.probe.SpanTable;
import io.stackweave.testing.Loom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Virtual threads keep their own account of where their time goes, and a wall profile must agree.
 */
public final class WallTimes {
  private static final long MILLI = 1_000_000;
  private static final AtomicLong PARKED = new AtomicLong();
  private static final AtomicLong RUNNING = new AtomicLong();

  private static volatile boolean done;

  private WallTimes() {}

  public static void main(String[] arguments) throws Exception {
    try (Stackweave stackweave = Ways.open()) {
      checkFew(stackweave);
      checkMonitors(stackweave);
      checkMany(stackweave);
    }
  }

  private static void checkFew(Stackweave stackweave) throws InterruptedException {
    Scenes.await(Loom.start("idle", Scenes::parkForever), Thread.State.WAITING);
    stackweave.await(
        stackweave.start(CaptureOptions.parse("event=wall duration=300ms threads=idle")));
    long id =
        stackweave.start(
            CaptureOptions.parse("event=wall interval=5ms duration=5m threads=request-*,idle"));
    while (stackweave.captures().stream()
        .noneMatch(capture -> capture.id() == id && capture.count() > 0)) {
      Thread.sleep(10);
    }
    List<Thread> requests = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      requests.add(Loom.start("request-" + i, WallTimes::request));
    }
    while (RUNNING.get() < 2_000 * MILLI) {
      Thread.sleep(50);
    }
    done = true;
    for (Thread request : requests) {
      request.join();
    }
    Capture wall = stackweave.stop(id);
    long parked = 5 * MILLI * Scenes.weightUnder(wall, "WallTimes.callBackend");
    long running = 5 * MILLI * Scenes.weightUnder(wall, "WallTimes.render");
    System.out.printf(
        "parked %d ms of %d, running %d ms of %d; ",
        parked / MILLI, PARKED.get() / MILLI, running / MILLI, RUNNING.get() / MILLI);
    assertThat(parked).isCloseTo(PARKED.get(), withinPercentage(15));
    assertThat(running).isCloseTo(RUNNING.get(), withinPercentage(15));
    assertThat(RecordedCapture.recordingOf(wall).definitions().locations())
        .extracting(thread -> thread.name())
        .containsExactlyInAnyOrder("idle", "request-0", "request-1");
    assertThat(
            Scenes.samples(wall)
                .filter(seen -> seen.has("WallTimes.callBackend") || seen.has("WallTimes.render")))
        .allMatch(
            seen ->
                seen.sample().span() != null
                    && seen.sample().span().span() == seen.thread().javaId());
  }

  private static void request() {
    SpanTable.set(1, 1, Thread.currentThread().getId());
    while (!done) {
      long start = System.nanoTime();
      callBackend();
      long woken = System.nanoTime();
      render(woken + 40 * MILLI);
      PARKED.addAndGet(woken - start);
      RUNNING.addAndGet(System.nanoTime() - woken);
    }
  }

  private static void callBackend() {
    LockSupport.parkNanos(90 * MILLI);
  }

  private static void render(long until) {
    while (System.nanoTime() < until) {
      Thread.onSpinWait();
    }
  }

  /** From JDK 24 on these leave their carriers, though not by a yield. Before, they pin them. */
  private static void checkMonitors(Stackweave stackweave) throws InterruptedException {
    if (Runtime.version().feature() < 24) {
      return;
    }
    Object signal = new Object();
    Object held = new Object();
    Thread waiter = Scenes.await(Loom.start("waiter", () -> waitFor(signal)), Thread.State.WAITING);
    Capture wall;
    synchronized (held) {
      Scenes.await(Loom.start("blocked", () -> enter(held)), Thread.State.BLOCKED);
      wall =
          stackweave.await(
              stackweave.start(
                  CaptureOptions.parse(
                      "event=wall interval=10ms duration=500ms threads=waiter,blocked")));
    }
    waiter.interrupt();
    waiter.join();
    long intervals = wall.duration().dividedBy(wall.interval());
    for (String method : List.of("WallTimes.waitFor", "WallTimes.enter")) {
      assertThat(Scenes.weightUnder(wall, method))
          .as(method)
          .isCloseTo(intervals, withinPercentage(15));
    }
  }

  private static void waitFor(Object signal) {
    synchronized (signal) {
      try {
        while (true) {
          signal.wait();
        }
      } catch (InterruptedException end) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void enter(Object held) {
    synchronized (held) {
      held.notifyAll();
    }
  }

  private static void common() {
    Scenes.parkForever();
  }

  private static void rare() {
    Scenes.parkForever();
  }

  private static void checkMany(Stackweave stackweave) {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8_000; i++) {
      threads.add(
          i % 4 == 0 ? Loom.start("job-" + i, WallTimes::rare) : Loom.start("", WallTimes::common));
    }
    threads.forEach(thread -> Scenes.await(thread, Thread.State.WAITING));
    Capture wall =
        stackweave.await(
            stackweave.start(CaptureOptions.parse("event=wall interval=2ms duration=2s")));
    Recording recording = RecordedCapture.recordingOf(wall);
    double intervals = recording.header().durationNanos() / (2.0 * MILLI);
    double common = Scenes.weightUnder(wall, "WallTimes.common") / intervals;
    double rare = Scenes.weightUnder(wall, "WallTimes.rare") / intervals;
    System.out.printf("%.0f of 6000 and %.0f of 2000 waiting threads%n", common, rare);
    assertThat(common).isCloseTo(6_000, withinPercentage(15));
    assertThat(rare).isCloseTo(2_000, withinPercentage(15));
    assertThat(recording.definitions().locations())
        .filteredOn(thread -> thread.isVirtual() && !thread.name().equals("idle"))
        .extracting(thread -> thread.name())
        .containsExactlyInAnyOrder("job-*", Virtual.UNNAMED);
    assertThat(Scenes.notes(wall)).anyMatch(note -> note.contains("picked at random"));

    Capture one =
        stackweave.await(
            stackweave.start(
                CaptureOptions.parse("event=wall interval=20ms duration=500ms threads=job-400")));
    assertThat(Scenes.samples(one))
        .isNotEmpty()
        .allMatch(seen -> seen.thread().name().equals("job-400"));
    assertThat(Scenes.notes(one)).noneMatch(note -> note.contains("picked at random"));
  }
}
