package io.stackweave.internal.diagnosis;

import static io.stackweave.internal.definitions.ThreadState.RUNNABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProcessRulesTest {
  private final Scene scene = new Scene();

  @Test
  void namesTheFunctionAndTheLineOfACrash() {
    scene.dumped(
        "main",
        Map.of(Troubles.CRASHED, "SIGSEGV"),
        RUNNABLE,
        "abort",
        "__restore_rt",
        "decode",
        "app.Image.load");
    assertThat(scene.cause(Kind.CRASH).where()).containsExactly("app.Image.load", "decode");
  }

  @Test
  void aSlowSafepointIsBlamedOnWhatRanMeanwhileAndNotOnTheCollector() {
    scene.mark(Mark.Kind.GC, 0, 2005, 2000).runs("http", 0.2, "app.Page.render");
    scene
        .capture(Event.CPU)
        .add(scene.thread("sum"), 1000, 190, RUNNABLE, Scene.frames("app.Sum.loop"));
    assertThat(scene.cause(Kind.SAFEPOINT_STALL).where()).containsExactly("app.Sum.loop");
    assertThat(scene.troubles()).doesNotContain(Kind.GC_PRESSURE);
  }

  @Test
  void threadsThatGrowSteadilyLeak() {
    scene.counter(Counter.THREADS_LIVE, 30, 90);
    assertThat(scene.wanted()).containsExactly(Event.THREAD_LIVE);
    scene.counts(Event.THREAD_LIVE, 30, "java.lang.Thread.start", "app.Export.run");
    assertThat(scene.cause(Kind.THREAD_LEAK).where()).containsExactly("app.Export.run");
  }

  @Test
  void aPoolThatFillsAndStopsDoesNot() {
    scene
        .counter(Counter.THREADS_LIVE, 30, 200, 200, 201)
        .counter(Counter.DESCRIPTORS, 30, 200, 190, 205);
    assertThat(scene.assess().findings()).isEmpty();
  }

  @Test
  void saysWhenDescriptorsWillRunOut() {
    scene
        .counter(Counter.DESCRIPTORS, 324, 424)
        .counter(Counter.DESCRIPTOR_LIMIT, 1024, 1024)
        .counts(Event.FD_LIVE, 50, "java.io.FileInputStream.<init>", "app.Config.read");
    Finding finding = scene.cause(Kind.DESCRIPTOR_LEAK);
    assertThat(finding.where()).containsExactly("app.Config.read");
    assertThat(finding.evidence()).contains("At that pace none is left in 60 s.");
  }
}
