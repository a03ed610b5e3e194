package io.stackweave.internal.diagnosis;

import static io.stackweave.internal.definitions.ThreadState.RUNNABLE;
import static io.stackweave.internal.diagnosis.Scene.MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.internal.definitions.vitals.Counter;
import io.stackweave.internal.definitions.vitals.Mark;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Kind;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.internal.resident.account.MemoryAccount;
import io.stackweave.internal.resident.account.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryRulesTest {
  private final Scene scene = new Scene();

  @Test
  void blamesPausesOnWhatAllocates() {
    scene.mark(Mark.Kind.GC, 0, 900, 0);
    assertThat(scene.assess().findings()).isEmpty();
    scene.mark(Mark.Kind.GC, 5000, 900, 0);
    assertThat(scene.wanted()).contains(Event.ALLOC);
    scene.counts(Event.ALLOC, 9000 * MB, "app.Report.build");
    Finding finding = scene.cause(Kind.GC_PRESSURE);
    assertThat(finding.summary()).contains("18% of the time");
    assertThat(finding.where()).containsExactly("app.Report.build");
  }

  @Test
  void orOnWhoAsksForThem() {
    scene.mark(Mark.Kind.GC, 0, 3000, 0);
    scene
        .capture(Event.WALL)
        .add(
            scene.thread("tidy"),
            0,
            300,
            RUNNABLE,
            Scene.frames("java.lang.Runtime.gc", "app.Tidy.up"));
    assertThat(scene.cause(Kind.GC_PRESSURE).where()).containsExactly("app.Tidy.up");
  }

  @Test
  void aLeakComesBeforeTheCollectionsThatItBrings() {
    scene
        .counter(Counter.HEAP_MAX, 256 * MB, 256 * MB)
        .counter(Counter.HEAP_AFTER_GC, 200 * MB, 220 * MB)
        .mark(Mark.Kind.GC, 0, 3000, 0);
    assertThat(scene.wanted()).contains(Event.RETAINED);
    heap(0, 210);
    heap(1, 220);
    scene
        .counts(Event.ALLOC, 900 * MB, "app.Page.render")
        .counts(Event.ALLOC, 20 * MB, "app.Visits.add");
    assertThat(scene.troubles()).containsExactly(Kind.HEAP_LEAK, Kind.GC_PRESSURE);
    assertThat(scene.cause(Kind.HEAP_LEAK).where())
        .containsExactly("app.Visits.ALL", "app.Visits.add");
  }

  @Test
  void aFullCacheThatReplacesItsEntriesIsNoLeak() {
    scene
        .counter(Counter.HEAP_MAX, 256 * MB, 256 * MB)
        .counter(Counter.HEAP_AFTER_GC, 130 * MB, 200 * MB);
    assertThat(scene.troubles()).isEmpty();
    heap(0, 120);
    heap(1, 120);
    assertThat(scene.assess().findings()).isEmpty();
  }

  @Test
  void whatThreadsShareHasNotGrownBecauseAnotherOfThemIsNamed() {
    scene.counter(Counter.HEAP_MAX, 256 * MB, 256 * MB);
    heap(0, 100, 0, List.of(holder(3, "[thread handler-2]", "app.Buffers.free")));
    heap(1, 103, 0, List.of(holder(3, "[thread handler-3]", "app.Buffers.free")));
    assertThat(scene.troubles()).isEmpty();
    heap(1, 103, 0, List.of(holder(6, "[thread handler-3]", "app.Buffers.free")));
    assertThat(scene.cause(Kind.HEAP_LEAK).evidence().get(1)).contains("grew by 3 MB");
  }

  @Test
  void aHolderThatEntersTheListHasNotGrownFromNothing() {
    scene.counter(Counter.HEAP_MAX, 256 * MB, 256 * MB);
    List<HeapSummary.Holder> holders = new ArrayList<>();
    for (int i = 0; i < HeapSummary.MAX_HOLDERS; i++) {
      holders.add(holder(4, "app.Table.PART" + i));
    }
    heap(0, 100, 0, holders);
    holders.set(0, holder(4, "app.Visits.ALL"));
    heap(1, 110, 0, holders);
    assertThat(scene.troubles()).isEmpty();
    holders.set(0, holder(9, "app.Visits.ALL"));
    heap(1, 110, 0, holders);
    assertThat(scene.cause(Kind.HEAP_LEAK).evidence().get(1)).contains("grew by 5 MB");
  }

  @Test
  void whatStackweaveKeepsIsNoLeakOfTheApplication() {
    String[] cache = {
      "[thread stackweave-heap]",
      "io.stackweave.internal.hotspot.code.Methods.methods",
      "com.github.benmanes.caffeine.cache.BoundedLocalCache.data"
    };
    String[] past = {
      "[thread stackweave-heap]", "io.stackweave.internal.store.Announcer.listeners", "app.Log.all"
    };
    scene.counter(Counter.HEAP_MAX, 256 * MB, 256 * MB);
    heap(0, 100, 0, List.of(holder(1, cache), holder(5, past)));
    heap(1, 104, 0, List.of(holder(5, cache), holder(5, past)));
    assertThat(scene.troubles()).isEmpty();
    heap(1, 106, 0, List.of(holder(5, cache), holder(7, past)));
    assertThat(scene.cause(Kind.HEAP_LEAK).where()).containsExactly("app.Log.all");
  }

  @Test
  void theClassesOfAFirstDiagnosisAreNoLeak() {
    String define = "java.lang.ClassLoader.defineClass1";
    scene
        .counter(Counter.CLASSES_LOADED, 5000, 5460)
        .runs("http", 0.05, define, "io.stackweave.internal.session.HeapCaptures.start")
        .runs("http", 0.01, define, "app.Pages.find");
    assertThat(scene.troubles()).isEmpty();
  }

  @Test
  void aHeapThatHasFilledNamesItsHolder() {
    scene.counter(Counter.HEAP_MAX, 256 * MB, 256 * MB);
    heap(0, 240);
    assertThat(scene.cause(Kind.HEAP_FULL).where()).containsExactly("app.Visits.ALL");
  }

  /** Readings are five seconds apart, and one field keeps all. */
  private void heap(int reading, long megabytes) {
    heap(reading, megabytes, 0);
  }

  private void heap(int reading, long megabytes, long directMegabytes) {
    String field = "app.Visits.ALL";
    heap(reading, megabytes, directMegabytes, List.of(holder(megabytes, field)));
  }

  /** The path's first frame is its root, and its last is its field. */
  private static HeapSummary.Holder holder(long megabytes, String... path) {
    return new HeapSummary.Holder(
        megabytes * MB, "the root " + path[0], path[path.length - 1], "It is kept", List.of(path));
  }

  private void heap(
      int reading, long megabytes, long directMegabytes, List<HeapSummary.Holder> holders) {
    HeapSummary.Totals totals =
        new HeapSummary.Totals(megabytes * MB, 0, 0, 0, directMegabytes * MB, 1, 1, 0);
    scene
        .capture(Event.RETAINED, reading)
        .at(10_000 + 5000L * reading)
        .properties
        .putAll(new HeapSummary(totals, holders, List.of(), List.of()).toProperties());
  }

  @Test
  void classesLeakOnlyIfALineKeepsDefiningThem() {
    String define = "java.lang.ClassLoader.defineClass1";
    scene
        .counter(Counter.CLASSES_LOADED, 5000, 7000)
        .runs("main", 0.1, define, "InterpreterRuntime::_new", "app.Main.start");
    assertThat(scene.troubles()).isEmpty();
    scene.runs("http", 0.2, define, "groovy.lang.GroovyShell.parse", "app.Rules.eval");
    assertThat(scene.cause(Kind.CLASS_LEAK).where()).containsExactly("app.Rules.eval");
    assertThat(scene.counter(Counter.CLASSES_UNLOADED, 0, 1900).troubles()).isEmpty();
  }

  @Test
  void nativeMemoryLeaksOnlyIfItIsNotTheJits() {
    for (long megabytes : new long[] {20, 40, 60}) {
      scene.account(Map.of(Part.MALLOC_USED, megabytes * MB), null);
    }
    assertThat(scene.wanted()).containsExactly(Event.NATIVE_LIVE);
    scene.counts(Event.NATIVE_LIVE, 30 * MB, "malloc", "CompileBroker::compiler_thread_loop");
    assertThat(scene.assess().findings()).isEmpty();
    scene.counts(
        Event.NATIVE_LIVE, 20 * MB, "malloc", "java.util.zip.Deflater.<init>", "app.Zip.pack");
    assertThat(scene.cause(Kind.NATIVE_LEAK).where()).containsExactly("app.Zip.pack");
    scene.counter(Counter.DESCRIPTORS, 100, 900).counts(Event.FD_LIVE, 400, "app.Zip.pack");
    assertThat(scene.troubles()).containsExactly(Kind.DESCRIPTOR_LEAK, Kind.NATIVE_LEAK);
  }

  @Test
  void growthThatTheProfileDoesNotSeeIsStillTold() {
    for (long megabytes : new long[] {20, 40, 60}) {
      scene.account(Map.of(Part.MALLOC_USED, megabytes * MB), null);
    }
    scene
        .counts(Event.NATIVE_LIVE, 5 * MB, "malloc", "CompileBroker::compiler_thread_loop")
        .counts(Event.NATIVE_LIVE, 15 * MB, "[gap: not sampled]");
    assertThat(scene.assess().findings().get(0).evidence())
        .contains("The profile did not see who takes it.");
  }

  @Test
  void directBuffersLeakOnlyIfTheyStayReachableOrPileUp() {
    for (long megabytes : new long[] {20, 40, 60}) {
      scene.account(Map.of(Part.DIRECT_BUFFERS, megabytes * MB), null);
    }
    assertThat(scene.wanted()).contains(Event.NATIVE_LIVE, Event.RETAINED);
    scene.counts(Event.NATIVE_LIVE, 20 * MB, "java.nio.ByteBuffer.allocateDirect", "app.Io.read");
    heap(0, 10, 40);
    heap(1, 10, 60);
    assertThat(scene.cause(Kind.NATIVE_LEAK).summary()).contains("not given back");
    heap(1, 10, 40);
    assertThat(scene.troubles()).isEmpty();
    scene.account(Map.of(Part.DIRECT_BUFFERS, 300 * MB), null);
    assertThat(scene.cause(Kind.NATIVE_LEAK).summary()).contains("only by a later collection");
  }

  @Test
  void tellsWhatMallocKeepsFromALeak() {
    scene.account(Map.of(Part.MALLOC_FREE, 300 * MB, Part.JAVA_HEAP, 100 * MB), null);
    assertThat(scene.cause(Kind.ALLOCATOR_RETENTION).summary()).contains("300 MB", "75%");
  }

  @Test
  void cachedFilesDoNotCountAgainstALimit() {
    Map<Part, Long> parts = Map.of(Part.JAVA_HEAP, 256 * MB);
    scene.account(parts, new MemoryAccount.Container(512 * MB, 300 * MB, 210 * MB, 0, 0));
    assertThat(scene.assess().findings()).isEmpty();
    scene.account(parts, new MemoryAccount.Container(512 * MB, 480 * MB, 30 * MB, 0, 0));
    scene.cause(Kind.MEMORY_LIMIT);
  }
}
