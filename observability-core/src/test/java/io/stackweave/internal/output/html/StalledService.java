package io.stackweave.internal.output.html;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.analysis.Focus;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** Profiles itself while one of its requests stalls for 2 s, among 100 idle threads. */
final class StalledService {
  private StalledService() {}

  public static void main(String[] args) throws Exception {
    ((ThreadPoolExecutor) Executors.newFixedThreadPool(100)).prestartAllCoreThreads();
    int[] serial = {0};
    ExecutorService http =
        Executors.newFixedThreadPool(4, job -> new Thread(job, "http-" + ++serial[0]));
    try (Stackweave stackweave = Stackweave.open(Settings.empty())) {
      long id = stackweave.start(CaptureOptions.parse("event=wall duration=5m interval=20ms"));
      for (int request = 0; request < 40; request++) {
        CountDownLatch done = new CountDownLatch(1);
        boolean slow = request == 20;
        http.execute(() -> handle(slow, done));
        done.await();
        Thread.sleep(20);
      }
      stackweave.stop(id);
      System.out.println(stackweave.capture(id).save("otf2", Path.of(args[0])));
    }
    System.exit(0);
  }

  /** In seconds from the capture's start. */
  static double stallStart(Capture capture) {
    Recording recording = RecordedCapture.recordingOf(capture);
    Focus stall = new Focus(recording.definitions(), "loadPrices");
    Sample first =
        recording.samples().stream()
            .filter(s -> stall.covers(s.context()))
            .findFirst()
            .orElseThrow();
    return (first.timeNanos() - recording.header().startNanos()) / 1e9;
  }

  private static void handle(boolean slow, CountDownLatch done) {
    try {
      if (slow) {
        loadPrices();
      }
      Thread.sleep(30);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    done.countDown();
  }

  private static void loadPrices() throws InterruptedException {
    Thread.sleep(2000);
  }
}
