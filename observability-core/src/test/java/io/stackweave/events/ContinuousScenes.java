package io.stackweave.events;

import static io.stackweave.events.Scenes.assertNear;
import static io.stackweave.events.Scenes.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.probe.SpanTable;
import java.time.Duration;
import java.util.Map;

/** alloc and lock in continuous mode, beside a capture at another interval, under a span. */
final class ContinuousScenes {
  private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
  private static final int BYTES = 256 << 20;
  static volatile Object sink;

  private ContinuousScenes() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, String> settings =
        Map.of(
            "continuous.cpu-interval", "off",
            "continuous.alloc-interval", "256 kb",
            "continuous.lock-interval", "5ms",
            "continuous.period", "200ms");
    try (Stackweave stackweave = Stackweave.open(Settings.empty().with(settings))) {
      stackweave.startContinuous();
      long beside = Scenes.start(stackweave, "event=alloc interval=128KB");
      long live = Scenes.start(stackweave, "event=live interval=1MB gc=true");
      long waited = workUnderASpan();
      assertNear(stackweave.stop(beside).render("collapsed"), "allocate;byte\\[]$", BYTES, 15);
      assertThat(sum(stackweave.stop(live).forTrace(TRACE).render("collapsed"), "long\\[]$"))
          .isGreaterThan(16 << 20);

      Capture allocated = stackweave.recent(Event.ALLOC, Duration.ofMinutes(5), "");
      assertThat(allocated.intervalBytes()).isEqualTo(256 << 10);
      assertNear(allocated.forTrace(TRACE).render("collapsed"), "allocate;byte\\[]$", BYTES, 15);
      assertThat(allocated.render("text"))
          .containsPattern(
              "By calling line.*\n"
                  + ".* MB .*ContinuousScenes.allocate \\(ContinuousScenes.java:\\d+\\) -> byte");

      Capture locks = stackweave.recent(Event.LOCK, Duration.ofMinutes(5), "");
      assertNear(locks.render("collapsed"), "ContinuousScenes.enter;", waited, 15);
      assertNear(locks.forTrace(TRACE).render("collapsed holders"), "workUnderASpan;", waited, 15);

      assertThatIllegalArgumentException()
          .isThrownBy(() -> stackweave.recent(Event.LIVE, Duration.ofMinutes(5), ""))
          .withMessageContaining("allowed: cpu, wall, alloc, lock");
    }
  }

  /** Returns how long another thread waited for it. */
  private static long workUnderASpan() throws InterruptedException {
    SpanTable.set(0x0af7651916cd43ddL, 0x8448eb211c80319cL, 7);
    allocate();
    sink = new long[4 << 20];
    long[] waited = new long[1];
    Thread waiter;
    synchronized (waited) {
      waiter = Scenes.startThread("waiter", () -> enter(waited));
      Thread.sleep(1_500);
    }
    waiter.join();
    return waited[0];
  }

  private static void allocate() {
    for (int i = 0; i < BYTES / 1024; i++) {
      sink = new byte[1024 - 16];
    }
  }

  private static void enter(long[] waited) {
    long start = System.nanoTime();
    synchronized (waited) {
      waited[0] = System.nanoTime() - start;
    }
  }
}
