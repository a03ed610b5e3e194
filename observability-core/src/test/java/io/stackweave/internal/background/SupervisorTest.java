package io.stackweave.internal.background;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.LogLines;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SupervisorTest {
  private long now;
  private final Supervisor supervisor = new Supervisor(() -> now);
  private final Job job = supervisor.job("stackweave-walker");

  @Test
  void aSeriesIsLoggedOnceAndTriedEverLessOften() {
    try (LogLines log = new LogLines("io.stackweave")) {
      List<Long> waits = new ArrayList<>();
      for (int i = 0; i < 9; i++) {
        long wait = job.failed("It broke: ", new InternalError("number " + i));
        waits.add(TimeUnit.NANOSECONDS.toMillis(wait));
        now += wait;
      }
      assertThat(waits)
          .containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 16_000L, 30_000L, 30_000L);
      assertThat(log.lines())
          .singleElement()
          .asString()
          .startsWith("It broke: java.lang.InternalError: number 0");
      assertThat(supervisor.statusLines())
          .singleElement()
          .asString()
          .contains("number 8", "9 failures", "will try again");

      job.worked();
      assertThat(supervisor.statusLines()).singleElement().asString().endsWith("it has resumed)");
      now += TimeUnit.MINUTES.toNanos(6);
      assertThat(job.failed("It broke: ", new InternalError())).isEqualTo(250_000_000);
      assertThat(log.lines()).hasSize(2);
    }
  }

  @Test
  void aWorkerGoesOnAfterATaskThatThrows() throws InterruptedException {
    Worker worker = new Worker(job, "A task threw ");
    List<String> ran = new CopyOnWriteArrayList<>();
    try (LogLines log = new LogLines("io.stackweave")) {
      worker.offer(
          () -> {
            throw new OutOfMemoryError("injected");
          });
      worker.offer(() -> ran.add(Thread.currentThread().getName()));
      worker.close(Duration.ofMinutes(1));
      assertThat(log.lines()).hasSize(1);
    }
    assertThat(ran).containsExactly("stackweave-walker");
    assertThat(job.failures()).isOne();
    assertThat(job.failing()).isFalse();
    assertThat(worker.offer(() -> {})).isFalse();
  }
}
