package io.stackweave.agent.heap;

import static io.stackweave.agent.heap.Heaps.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The heap command, on a program whose leaks are known. */
class HeapIT {
  /** gcore would write out all that is only reserved. */
  private static final String SMALL =
      "-Xmx128m -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m";

  private static final String EVERY_WAY =
      "map=10 local=8 thread-local=6 listeners=5 loaders=4 direct=3 shared=2 graph=1 soft=1 weak=1";

  @TempDir Path folder;

  @Test
  void allThreeSourcesAgreeWithAnOutsideLibraryAndWithTheJvm() throws IOException {
    String flags = SMALL + " -XX:+UseG1GC " + Heaps.UNCOMPRESSED[0] + " " + Heaps.UNCOMPRESSED[1];
    Heaps.assertAgreeWithOracle(
        folder.resolve("dump.hprof"),
        List.of("Hoarder.CACHE", "Hoarder.BUS", "Hoarder.graph"),
        readEveryWay(Jdk.JDK17, flags));
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK8,-XX:+UseParallelGC",
    "JDK8,-XX:+UseG1GC",
    "JDK11,-XX:+UseSerialGC",
    "JDK17,-XX:+UseParallelGC -XX:ObjectAlignmentInBytes=16",
    "JDK21,-XX:+UseG1GC",
    "JDK25,-XX:+UseG1GC -XX:+UseCompactObjectHeaders",
    "JDK25,-XX:+UseSerialGC"
  })
  void inOtherJvms(Jdk jdk, String flags) throws IOException {
    readEveryWay(jdk, SMALL + " " + flags);
  }

  @Test
  void eachKindOfLeakIsNamedFirstUnderLoadAndDuringMarking() throws IOException {
    String flags =
        "-Xmx256m -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:+UseCompactObjectHeaders";
    Map<String, String> leaks = new LinkedHashMap<>();
    leaks.put("map=5", "the static field Hoarder.CACHE, a HashMap of 5,000 Visit");
    leaks.put("thread-local=8", "the thread-local Hoarder.CONTEXT, 10 ArrayList with 8,000");
    leaks.put("listeners=11", "through Hoarder$Bus.listeners, a CopyOnWriteArrayList of 176");
    leaks.put("loaders=16", "the static field Hoarder.PLUGINS, an ArrayList of 40 Plugin");
    try (Child jvm = Heaps.hoarder(Jdk.JDK25, flags, "churn mark")) {
      String report = "";
      for (Map.Entry<String, String> leak : leaks.entrySet()) {
        Heaps.order(jvm, leak.getKey());
        report = Heaps.command("heap", jvm.process().pid()).run();
        assertThat(report.lines().findFirst().orElseThrow()).as(report).contains(leak.getValue());
      }
      assertThat(report)
          .contains(
              "40 java.net.URLClassLoader with the class Hoarder$Plugin, kept by the static field"
                  + " Hoarder.PLUGINS")
          .doesNotContain("led to no object", "could not be read");
      assertThat(jvm.process().children()).isEmpty();
    }
  }

  @Test
  void underZgcItRefusesUnlessAPauseIsAllowed() throws IOException {
    try (Child jvm = Heaps.hoarder(Jdk.JDK25, "-Xmx128m -XX:+UseZGC -Xlog:safepoint", "map=10");
        Child refused = Heaps.command("heap", jvm.process().pid()).start()) {
      assertThat(refused.awaitExit()).isEqualTo(1);
      assertThat(refused.err())
          .contains("collector is ZGC", "would stop the application for about", "--allow-pause");
      assertThat(jvm.out()).doesNotContain("HeapDumper");

      Recording dumped = Heaps.of(jvm.process().pid(), folder.resolve("a.json"), "--allow-pause");

      assertThat(summary(dumped).lead()).contains("Hoarder.CACHE, a HashMap of 10,000");
      assertThat(jvm.out()).contains("HeapDumper");
      assertThat(new File("/tmp").list()).noneMatch(name -> name.startsWith("stackweave-heap-"));
    }
  }

  @Test
  void aNearlyFullHeapIsReadAndAKilledCommandLeavesNothing() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    try (Child jvm = Heaps.hoarder(Jdk.JDK17, "-Xmx64m -XX:+UseSerialGC", "graph=20 fill=1")) {
      Command heap = Heaps.command("heap", jvm.process().pid()).env("TMPDIR", temporary);
      try (Child killed = heap.start()) {
        while (killed.process().isAlive() && jvm.process().children().findAny().isEmpty()) {
          Thread.sleep(2);
        }
        killed.process().destroyForcibly().waitFor();
      }
      for (int look = 0; look < 3000 && jvm.process().children().findAny().isPresent(); look++) {
        Thread.sleep(10);
      }
      assertThat(jvm.process().children()).isEmpty();
      assertThat(temporary).isEmptyDirectory();

      assertThat(heap.run()).contains("the static field Hoarder.BALLAST, an ArrayList of");
    }
  }

  private List<Recording> readEveryWay(Jdk jdk, String flags) throws IOException {
    Path gcore = Oracles.program("gcore");
    Path jcmd = Jdk.JDK17.tool("jcmd");
    try (Child jvm = Heaps.hoarder(jdk, flags, EVERY_WAY)) {
      long pid = jvm.process().pid();
      Path result = folder.resolve("heap.json");
      Recording live = Heaps.of(pid, result);
      Command.of(gcore, "-o", folder.resolve("core"), pid).run();
      Command.of(jcmd, pid, "GC.heap_dump", folder.resolve("dump.hprof")).run();
      String histogram = Command.of(jcmd, pid, "GC.class_histogram").run();
      List<Recording> all =
          List.of(
              live,
              Heaps.of(folder.resolve("core." + pid), result),
              Heaps.of(folder.resolve("dump.hprof"), result));
      for (Recording recording : all) {
        assertFindsEveryWay(summary(recording), histogram);
        assertThat(recording.header().notes())
            .allMatch(note -> note.startsWith(HeapSummary.GARBAGE));
        assertThat(Heaps.under(recording, "Hoarder.CACHE"))
            .isEqualTo(Heaps.under(live, "Hoarder.CACHE"));
      }
      return all;
    }
  }

  private static void assertFindsEveryWay(HeapSummary summary, String histogram) {
    assertThat(summary.holders().stream().limit(6).map(HeapSummary.Holder::root))
        .containsExactly(
            "the static field Hoarder.CACHE",
            "a local variable of Hoarder.keep in the thread \"keeper\"",
            "the thread-local Hoarder.CONTEXT",
            "the static field Hoarder.BUS",
            "the static field Hoarder.PLUGINS",
            "the static field Hoarder.BUFFERS");
    assertThat(summary.holders().get(6).root()).matches("the static field Hoarder.(ONE|OTHER)");
    assertThat(summary.holders().get(6).path()).startsWith("[shared]");
    assertThat(summary.totals().nativeBytes()).isBetween(3L << 20, (3L << 20) + 100_000);
    assertThat(summary.totals().softBytes()).isBetween(1L << 20, 3L << 19);
    assertThat(summary.duplicates().get(0).count()).isEqualTo(10);
    assertThat(summary.classes())
        .contains(
            Heaps.counted(histogram, "Hoarder$Visit"),
            Heaps.counted(histogram, "Hoarder$Listener"));
    for (HeapSummary.ClassCount ours : summary.classes().subList(0, 2)) {
      assertThat(ours.bytes())
          .isCloseTo(Heaps.counted(histogram, ours.name()).bytes(), withinPercentage(2));
    }
  }
}
