package io.stackweave.events;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MemoryEventsTest {
  /** Holds all of a scene's samples, so that their number does not depend on the machine's load. */
  private static final String ROOMY_RING = "-Dstackweave.ring-size=512MB";

  /** A class that is unloaded while samples wait turns newly met code into gaps. */
  private static final String KEEP_CLASSES = "-Xnoclassgc";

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
    List<String> flags =
        List.of("-XX:+Use" + collector + "GC", "-Xms768m", "-Xmx768m", ROOMY_RING, KEEP_CLASSES);
    System.out.print(jdk.main(flags, HeapScenes.class, Natives.memory()).run());
  }

  @ParameterizedTest
  @CsvSource({"JDK17,", "JDK21,libjemalloc.so.2", "JDK25,libtcmalloc_minimal.so.4"})
  void nativeBytesAreTrue(Jdk jdk, String allocator) {
    Command command =
        jdk.main(
            List.of(ROOMY_RING, KEEP_CLASSES),
            NativeScenes.class,
            Natives.memory(),
            Natives.plugin("libevents-plugin.so", "-Wl,-z,now", "-fno-plt"),
            Natives.plugin("libevents-closed.so"),
            Natives.plugin("libown-allocator.so", "-DOWN_ALLOCATOR", "-fno-builtin"));
    System.out.print(
        (allocator == null ? command : command.env("LD_PRELOAD", find(allocator))).run());
  }

  @Test
  void continuousModeTakesAllocAndLockWithTheirSpans() {
    System.out.print(
        Jdk.JDK21.main(List.of(ROOMY_RING, KEEP_CLASSES), ContinuousScenes.class).run());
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
