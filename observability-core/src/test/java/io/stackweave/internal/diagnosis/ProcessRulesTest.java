package io.stackweave.internal.diagnosis;

import static io.stackweave.internal.definitions.ThreadState.RUNNABLE;
import static io.stackweave.internal.definitions.ThreadState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Virtual;
import io.stackweave.internal.definitions.properties.Coworkers;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import java.util.ArrayList;
import java.util.List;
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
    scene.counts(Event.THREAD_LIVE, 60, "java.lang.Thread.start", "java.lang.Thread.run");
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
  void newThreadsLeakOnlyIfTheirExecutorsAreNewToo() {
    scene.counter(Counter.THREADS_LIVE, 1, 21);
    List<Frame> idle = Scene.frames("java.util.concurrent.ThreadPoolExecutor.getTask");
    List<Long> ids = new ArrayList<>();
    for (int i = 0; i <= 20; i++) {
      scene.capture(Event.SNAPSHOT).add(scene.thread("worker-0"), 0, 1, WAITING, idle);
      scene.capture(Event.SNAPSHOT, 1).add(scene.thread("worker-" + i), 0, 1, WAITING, idle);
      ids.add(scene.thread("worker-" + i).javaId());
    }
    Map<String, String> later = scene.capture(Event.SNAPSHOT, 1).properties;

    later.put(Coworkers.PROPERTY, Coworkers.toProperty(List.of(new Coworkers(ids))));
    assertThat(scene.troubles()).isEmpty();

    later.put(
        Coworkers.PROPERTY,
        Coworkers.toProperty(ids.stream().map(List::of).map(Coworkers::new).toList()));
    scene.cause(Kind.THREAD_LEAK);
  }

  @Test
  void virtualThreadsLeakWhileEachDumpHasMore() {
    dumpVirtual(0, 1_000);
    dumpVirtual(1, 5_000);
    assertThat(scene.troubles()).isEmpty();
    assertThat(scene.wanted()).isNotEmpty();
    dumpVirtual(2, 8_000);
    assertThat(scene.cause(Kind.THREAD_LEAK).where()).containsExactly("app.Orders.confirm");
    dumpVirtual(3, 8_000);
    assertThat(scene.assess().findings()).isEmpty();
  }

  private void dumpVirtual(int dump, long count) {
    List<Frame> stack =
        Scene.frames("java.util.concurrent.CountDownLatch.await", "app.Orders.confirm");
    scene
        .capture(Event.SNAPSHOT, dump)
        .add(Virtual.PLAIN.toLocation(Virtual.UNNAMED, 0, 0), 0, count, WAITING, stack);
  }

  @Test
  void aServersConnectionsLeakOnlyIfTheirClientsHaveGone() {
    scene
        .counter(Counter.DESCRIPTORS, 100, 160)
        .counts(Event.FD_LIVE, 20, "sun.nio.ch.Net.accept", "org.server.Acceptor.run");
    Map<String, String> dumped = scene.capture(Event.SNAPSHOT).properties;

    dumped.putAll(sockets(0).toProperties());
    assertThat(scene.troubles()).isEmpty();

    dumped.putAll(sockets(60).toProperties());
    scene.cause(Kind.DESCRIPTOR_LEAK);
  }

  private static Descriptors sockets(long closeWait) {
    Descriptors.Commonest none = Descriptors.Commonest.NONE;
    return new Descriptors(1024, Map.of("socket", 160L), none, none, closeWait, none);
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
