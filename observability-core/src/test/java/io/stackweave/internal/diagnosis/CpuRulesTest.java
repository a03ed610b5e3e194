package io.stackweave.internal.diagnosis;

import static io.stackweave.internal.diagnosis.Scene.MB;
import static io.stackweave.internal.diagnosis.Scene.REQUEST;
import static io.stackweave.internal.diagnosis.Scene.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import org.junit.jupiter.api.Test;

class CpuRulesTest {
  private final Scene scene = new Scene();

  @Test
  void blamesTheApplicationsLineForARequestsCpu() {
    scene.runs(
        "http-1",
        1,
        "java.util.regex.Pattern$Loop.match",
        "app.Mail.check",
        "app.Form.post",
        REQUEST);
    Finding finding = scene.cause(Kind.HOT_CODE);
    assertThat(finding.where()).containsExactly("app.Mail.check", "app.Form.post");
    assertThat(finding.summary()).contains("Mail.check (Code.java:7): 1 core, which is 100%");
  }

  @Test
  void aBatchJobsWorkIsOnlyANote() {
    scene.runs("main", 1, "app.Batch.sum", "app.Batch.main");
    assertThat(scene.troubles()).isEmpty();
    assertThat(scene.assess().findings()).extracting(Finding::kind).containsExactly(Kind.HOT_CODE);
  }

  @Test
  void namesAnExceptionsTypeAndNotItsConstructorAsTheLine() {
    scene
        .runs(
            "http-1",
            0.8,
            "java.lang.Throwable.fillInStackTrace",
            "java.lang.Throwable.<init>",
            "java.lang.Exception.<init>",
            "app.Missing.<init>",
            "app.Stock.find",
            REQUEST)
        .runs("http-1", 0.2, "app.Stock.find", REQUEST);
    Finding finding = scene.cause(Kind.EXCEPTION_STORM);
    assertThat(finding.summary()).startsWith("app.Missing is thrown over and over in Stock.find");
    assertThat(finding.where()).startsWith("app.Stock.find");
  }

  @Test
  void aFewExceptionsAreNoStorm() {
    scene
        .runs("main", 0.1, "java.lang.Throwable.<init>", "app.Parser.read")
        .runs("main", 0.9, "app.Parser.read");
    assertThat(scene.troubles()).isEmpty();
  }

  @Test
  void namesTheMethodThatKeepsTrapping() {
    scene
        .runs("main", 0.5, "Deoptimization::uncommon_trap", "app.Rules.apply")
        .runs("main", 0.5, "app.Rules.apply");
    Finding finding = scene.cause(Kind.DEOPTIMIZATION_STORM);
    assertThat(finding.where()).containsExactly("app.Rules.apply");
    assertThat(finding.evidence().get(0)).contains("uncommon trap");
  }

  @Test
  void aCodeCacheIsFullOnlyWhileItRefuses() {
    scene
        .counter(Counter.CODE_CACHE_USED, 5 * MB, 5 * MB)
        .counter(Counter.CODE_CACHE_SIZE, 8 * MB, 8 * MB);
    assertThat(scene.assess().findings()).isEmpty();
    scene.counter(Counter.CODE_CACHE_FULL, 1, 3).cause(Kind.CODE_CACHE_FULL);
  }

  @Test
  void aQuotaStarves() {
    scene.counter(Counter.QUOTA_PERIODS, 0, 100).counter(Counter.THROTTLED_PERIODS, 0, 60);
    assertThat(scene.cause(Kind.CPU_STARVED).summary()).contains("60% of its periods");
  }

  @Test
  void aJvmThatFillsItsOwnCoresIsNotStarvedByOthers() {
    scene
        .counter(Counter.RUN_QUEUE_TIME, 0, 60 * SECOND)
        .counter(Counter.CPU_USER, 0, 19 * SECOND)
        .counter(Counter.CPU_IDLE, 0, 0);
    assertThat(scene.troubles()).isEmpty();
    new Scene()
        .counter(Counter.RUN_QUEUE_TIME, 0, 15 * SECOND)
        .counter(Counter.CPU_USER, 0, 5 * SECOND)
        .counter(Counter.CPU_IDLE, 0, SECOND / 2)
        .cause(Kind.CPU_STARVED);
  }

  @Test
  void norIsOneWhoseThreadsWakeTogetherOnAnIdleMachine() {
    scene
        .counter(Counter.RUN_QUEUE_TIME, 0, 15 * SECOND)
        .counter(Counter.CPU_USER, 0, 5 * SECOND)
        .counter(Counter.CPU_IDLE, 0, 14 * SECOND);
    assertThat(scene.troubles()).isEmpty();
  }
}
