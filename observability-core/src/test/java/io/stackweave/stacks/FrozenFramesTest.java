package io.stackweave.stacks;

import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The full run is {@code -Doracle.everywhere=true}. */
@Tag("slow")
class FrozenFramesTest {
  private static final String G1 = "-XX:+UseG1GC";
  private static final String Z = "-XX:+UseZGC";

  static Stream<Arguments> jvms() {
    Stream<Arguments> usual =
        Stream.of(
            Arguments.of(Jdk.JDK21, G1, "INTERPRETED"),
            Arguments.of(Jdk.JDK25, G1, "COMPILED"),
            Arguments.of(Jdk.JDK21, Z, "COMPILED"),
            Arguments.of(Jdk.JDK25, Z, "INTERPRETED"));
    Stream<Arguments> more =
        Stream.of(
            Arguments.of(Jdk.JDK21, G1, "COMPILED"),
            Arguments.of(Jdk.JDK25, G1, "INTERPRETED"),
            Arguments.of(Jdk.JDK21, Z, "INTERPRETED"),
            Arguments.of(Jdk.JDK25, Z, "COMPILED"),
            Arguments.of(Jdk.JDK21, Z + " -XX:+ZGenerational", "COMPILED"),
            Arguments.of(Jdk.JDK25, "-XX:+UseShenandoahGC", "COMPILED"),
            Arguments.of(Jdk.JDK25, "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders", "COMPILED"),
            Arguments.of(Jdk.JDK21, "-XX:+UseSerialGC -XX:-UseCompressedOops", "COMPILED"));
    return Boolean.getBoolean("oracle.everywhere") ? Stream.concat(usual, more) : usual;
  }

  @ParameterizedTest
  @CsvSource({"JDK21, -XX:+UseG1GC", "JDK25, -XX:+UseZGC"})
  void noSampleOfAVirtualThreadHasAnImpossibleCaller(
      Jdk jdk, String collector, @TempDir Path empty) {
    List<String> flags = new ArrayList<>(Stacks.ALL_INLINING);
    flags.addAll(
        List.of(
            collector,
            "-Doracle.virtual=true",
            "-XX:ReservedCodeCacheSize=8m",
            "-Xmx512m",
            "-XX:+ExplicitGCInvokesConcurrent"));
    long samples = Long.getLong("oracle.samples", 1_000);
    System.out.printf(
        "%s %s: %s", jdk, collector, jdk.main(flags, CallGraphOracle.class, samples, empty).run());
  }

  @ParameterizedTest
  @MethodSource("jvms")
  void aSampleAfterAYieldHasAllItsCallers(
      Jdk jdk, String collector, String kind, @TempDir Path empty) {
    List<String> flags = new ArrayList<>(List.of(collector.split(" ")));
    flags.addAll(
        List.of("-Xmx128m", "-XX:+ExplicitGCInvokesConcurrent", "-XX:CompileCommand=quiet"));
    // The JIT records two inlined copies of one loop as one, which would blur the depth of the
    // leaf.
    flags.add("-XX:CompileCommand=dontinline,*FrozenCallers::work");
    String callers = kind.equals("COMPILED") ? "BackgroundCompilation" : "exclude";
    for (String method : List.of("wide", "narrow")) {
      flags.add(
          "-XX:CompileCommand="
              + callers
              + ",*FrozenCallers::"
              + method
              + (kind.equals("COMPILED") ? ",false" : ""));
    }
    flags.add("-Dstackweave.symbols.path=" + empty);
    double least = collector.equals(G1) ? 0.99 : 0.95;
    System.out.printf(
        "%s %s %s: %s",
        jdk, collector, kind, jdk.main(flags, FrozenCallers.class, kind, least).run());
  }
}
