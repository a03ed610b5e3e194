package io.stackweave.events;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class MemoryEventsTest {
  /** The native scenes take 10,000 samples in a burst, and judge each kind of call by its own. */
  private static final String ROOMY_RING = "-Dstackweave.ring-size=512MB";

  /** Each collector on one JDK; {@code -Devents.everywhere=true} runs each on all. */
  static Stream<Arguments> collectors() {
    if (Boolean.getBoolean("events.everywhere")) {
      return Jdk.LONG_TERM.stream()
          .flatMap(
              jdk ->
                  Stream.of("G1", "Parallel", "Serial", "Z", "Shenandoah")
                      .map(collector -> Arguments.of(jdk, collector)));
    }
    return Stream.of(
        Arguments.of(Jdk.JDK17, "G1"),
        Arguments.of(Jdk.JDK17, "Shenandoah"),
        Arguments.of(Jdk.JDK21, "Parallel"),
        Arguments.of(Jdk.JDK25, "Serial"),
        Arguments.of(Jdk.JDK25, "Z"));
  }

  @ParameterizedTest
  @MethodSource("collectors")
  void heapBytesAreTrue(Jdk jdk, String collector) {
    List<String> flags = List.of("-XX:+Use" + collector + "GC");
    System.out.print(jdk.main(flags, HeapScenes.class, Natives.memory()).run());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JDK17 | POOL        | -XX:+UseSerialGC -Xms1g -Xmn800m -XX:TLABSize=2m
          JDK25 | POOL        | -XX:+UseSerialGC -Xms1g -Xmn800m -XX:TLABSize=2m
          JDK17 | NO_TLABS    | -XX:+UseSerialGC -XX:-UseTLAB
          JDK25 | GC_REFUSED  | -XX:+UseShenandoahGC -XX:+DisableExplicitGC -Xms1g
          JDK25 | YOUNG_HELD  | -XX:+UseZGC -Xms1g -Xmx1g -XX:ZCollectionIntervalMinor=0.1
          """)
  void flagsThatDefeatTheSamplerGiveNoWrongResult(Jdk jdk, String scene, String flags) {
    System.out.print(jdk.main(List.of(flags.split(" ")), DefeatedScenes.class, scene).run());
  }

  @ParameterizedTest
  @CsvSource({"JDK17,", "JDK21,libjemalloc.so.2", "JDK25,libtcmalloc_minimal.so.4"})
  void nativeBytesAreTrue(Jdk jdk, String allocator) {
    Command command =
        jdk.main(
            List.of(ROOMY_RING),
            NativeScenes.class,
            Natives.memory(),
            Natives.plugin("libevents-plugin.so", "-Wl,-z,now", "-fno-plt"),
            Natives.plugin("libevents-closed.so"),
            Natives.plugin("libown-allocator.so", "-DOWN_ALLOCATOR", "-fno-builtin"));
    System.out.print(
        (allocator == null ? command : command.env("LD_PRELOAD", find(allocator))).run());
  }

  @ParameterizedTest
  @CsvSource({"JDK25,", "JDK17,libjemalloc.so.2"})
  void callsThatPassNoImportAreFoundOrShownAsAGap(Jdk jdk, String allocator) {
    Command command = jdk.main(List.of(), UnhookedScenes.class, Natives.memory());
    System.out.print(
        (allocator == null ? command : command.env("LD_PRELOAD", find(allocator))).run());
  }

  @Test
  void continuousModeTakesAllocAndLockWithTheirSpans() {
    System.out.print(Jdk.JDK21.main(List.of(), ContinuousScenes.class).run());
  }

  private static File find(String library) {
    Optional<File> found =
        Stream.of(new File("/usr/lib").listFiles())
            .map(folder -> new File(folder, library))
            .filter(File::exists)
            .findFirst();
    Oracles.require(found.isPresent(), library);
    return found.orElseThrow();
  }
}
