package io.stackweave.agent.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds the heap of a real service, from inside it and from outside. */
class ShopHeapIT {
  private static final String CACHE = "shop.Visits.CACHE";

  @TempDir Path folder;

  @Test
  void theActuatorNamesTheLeakAndADiffShowsItsGrowth() throws IOException {
    try (Shop shop = shop(Jdk.JDK17).start(folder)) {
      shop.get("/visit?kilobytes=30000");
      Path before = folder.resolve("before.otf2.zip");
      Files.write(before, shop.send("GET", "/actuator/stackweave/heap?format=otf2", ""));
      shop.get("/visit?kilobytes=10000");
      Path after = folder.resolve("after.json");
      Recording outside = Heaps.of(shop.pid(), after);

      assertThat(Heaps.summary(Inputs.read(before, Optional.empty())).lead())
          .endsWith("the static field Visits.CACHE, a HashMap of 30,000 Visit");
      assertThat(Heaps.under(outside, CACHE))
          .isCloseTo(shop.truth("Visits.remember", "keptBytes"), withinPercentage(2));
      assertThat(Heaps.command("diff", before, after).run())
          .containsPattern("\n +\\+9\\.\\d .*the static field " + CACHE);
    }
  }

  @Tag("matrix")
  @Test
  void allThreeSourcesAgreeWithAnOutsideLibraryAndWithTheJvm() throws IOException {
    Path jcmd = Jdk.JDK17.tool("jcmd");
    Path dump = folder.resolve("dump.hprof");
    Path result = folder.resolve("heap.json");
    try (Shop shop =
        shop(Jdk.JDK17)
            .withFlags(Heaps.UNCOMPRESSED)
            .withFlags("-XX:ReservedCodeCacheSize=48m")
            .start(folder)) {
      shop.drive(4, 5, "/archive", "/order", "/catalog", "/visit?kilobytes=1000");
      Command.of(jcmd, shop.pid(), "GC.run").run();
      Recording live = Heaps.of(shop.pid(), result);
      String histogram = Command.of(jcmd, shop.pid(), "GC.class_histogram").run();
      Command.of(jcmd, shop.pid(), "GC.heap_dump", dump).run();
      Command.of(Oracles.program("gcore"), "-o", folder.resolve("core"), shop.pid()).run();
      List<Recording> all =
          List.of(
              live, Heaps.of(folder.resolve("core." + shop.pid()), result), Heaps.of(dump, result));

      Heaps.assertAgreeWithOracle(dump, List.of(CACHE), all);
      for (HeapSummary.ClassCount ours : Heaps.summary(live).classes().subList(0, 12)) {
        if (!ours.name().endsWith("[]")) {
          HeapSummary.ClassCount theirs = Heaps.counted(histogram, ours.name());
          System.out.println(ours + " and by the JVM " + theirs);
          assertThat(ours.objects())
              .as(ours.name())
              .isCloseTo(theirs.objects(), withinPercentage(2));
        }
      }
    }
  }

  private static Shop.Builder shop(Jdk jdk) {
    return Shop.on(jdk, Shop.Packaging.FAT_JAR).withStarter();
  }
}
