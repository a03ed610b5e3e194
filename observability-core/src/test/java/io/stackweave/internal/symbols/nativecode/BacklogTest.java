package io.stackweave.internal.symbols.nativecode;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.background.Clock;
import io.stackweave.internal.background.Job;
import io.stackweave.internal.background.Supervisor;
import io.stackweave.testing.LogLines;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class BacklogTest {
  @Test
  @Timeout(120)
  void aLookupThatThrowsIsLoggedAndLaterOnesRun() throws InterruptedException {
    Job job = new Supervisor(Clock.SYSTEM).job("stackweave-lines");
    CountDownLatch ran = new CountDownLatch(1);
    try (LogLines log = new LogLines("io.stackweave");
        Backlog<String> backlog = new Backlog<>()) {
      backlog.supervisedBy(job);
      backlog.offer(
          "first",
          () -> {
            throw new OutOfMemoryError("injected");
          });
      while (log.lines().isEmpty()) {
        Thread.sleep(10);
      }
      backlog.offer("second", ran::countDown);
      assertThat(ran.await(1, TimeUnit.MINUTES)).isTrue();
      assertThat(log.lines()).singleElement().asString().contains("injected", "stackweave-lines");
    }
    assertThat(job.failures()).isOne();
  }
}
