package io.stackweave.stacks;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.ThisMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class StacksTest {
  /** The full run of the oracle is {@code -Doracle.samples=12500 -Doracle.everywhere=true}. */
  private static final long ORACLE_SAMPLES = Long.getLong("oracle.samples", 1_000);

  private static final List<String> SETUPS =
      List.of(
          "-XX:+UseG1GC",
          "-XX:+UseZGC",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:+PreserveFramePointer");

  /** Each JDK as it comes, and each setup that changes frames on one of them. */
  static Stream<Arguments> jvms() {
    if (Boolean.getBoolean("oracle.everywhere")) {
      return Stream.concat(
          Jdk.LONG_TERM.stream()
              .flatMap(jdk -> SETUPS.stream().map(flag -> Arguments.of(jdk, flag))),
          Stream.of(Arguments.of(Jdk.JDK25, "-XX:+UseCompactObjectHeaders")));
    }
    return Stream.of(
        Arguments.of(Jdk.JDK17, "-XX:+UseG1GC"),
        Arguments.of(Jdk.JDK21, "-XX:+UseSerialGC"),
        Arguments.of(Jdk.JDK25, "-XX:+UseZGC"),
        Arguments.of(Jdk.JDK17, "-XX:TieredStopAtLevel=1"),
        Arguments.of(Jdk.JDK21, "-XX:+PreserveFramePointer"),
        Arguments.of(Jdk.JDK25, "-XX:+UseCompactObjectHeaders"));
  }

  private static List<String> flags(String... flags) {
    return Stream.concat(Stacks.ALL_INLINING.stream(), Stream.of(flags)).toList();
  }

  @ParameterizedTest
  @MethodSource("jvms")
  void everyFrameOfMixedStacksIsInOrder(Jdk jdk, String flag) {
    jdk.main(flags(flag, "--enable-preview"), MixedStacks.class, Natives.build()).run();
  }

  @Test
  void aLibraryLinkedByLldIsUnwound() {
    Oracles.program("ld.lld");
    Jdk.JDK17
        .main(
            flags(),
            MixedStacks.class,
            NativeLibraries.build("stacks/chain.c", "libchain-lld.so", "-fuse-ld=lld"))
        .run();
  }

  @Test
  void theZeroVmHasMixedStacks(@TempDir Path empty) {
    Path jre = ThisMachine.DEBUG_JRE;
    Oracles.require(Files.exists(jre.resolve("lib/zero/libjvm.so")), "The Zero VM");
    // With no JIT, reading debug files would take minutes.
    Command.of(
            jre.resolve("bin/java"),
            "-zero",
            "-Dstackweave.symbols.path=" + empty,
            "-cp",
            System.getProperty("java.class.path"),
            MixedStacks.class.getName(),
            Natives.build())
        .run();
  }

  @ParameterizedTest
  @MethodSource("jvms")
  void parkedThreadsEqualTheJvmsOwnStackTraces(Jdk jdk, String flag) {
    jdk.main(
            flags(
                flag,
                "-XX:+ShowHiddenFrames",
                "-XX:CompileCommand=BackgroundCompilation,*ParkedThreads::*,false"),
            ParkedThreads.class,
            Natives.build())
        .run();
  }

  @ParameterizedTest
  @MethodSource("jvms")
  void noSampleHasAnImpossibleCallerOrAnotherClassesName(
      Jdk jdk, String flag, @TempDir Path empty) {
    System.out.print(
        jdk
            + " "
            + flag
            + ": "
            + jdk.main(
                    flags(
                        flag,
                        "-XX:ReservedCodeCacheSize=8m",
                        "-Xmx512m",
                        "-XX:+ExplicitGCInvokesConcurrent"),
                    CallGraphOracle.class,
                    ORACLE_SAMPLES,
                    empty)
                .run());
  }

  @ParameterizedTest
  @CsvSource({"JDK17, -XX:+UseG1GC", "JDK21, -XX:+UseSerialGC", "JDK25, -XX:+UseZGC"})
  void mostSamplesInAShortLivedClassKeepItsName(Jdk jdk, String flag, @TempDir Path empty) {
    System.out.print(
        jdk + " " + flag + ": " + jdk.main(flags(flag), CallGraphOracle.class, 0, empty).run());
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void aStubThatTookAMethodsPlaceIsNotShownForIt(Jdk jdk, @TempDir Path empty) {
    // As on JDK 8, or with a small code cache.
    jdk.main(flags("-XX:-SegmentedCodeCache"), ReusedCode.class, empty).run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void aLargeMethodIsNotBlamedOnTheCallThatWasInlinedLast(Jdk jdk, @TempDir Path empty) {
    // Otherwise the graph is inlined whole only if its root happens to be compiled first.
    jdk.main(flags("-XX:InlineSmallCode=1000000"), LateInlining.class, empty).run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void aVirtualThreadStandsOnItsCarrier(Jdk jdk) {
    jdk.main(flags(), VirtualThreads.class).run();
  }

  @Test
  void aLibraryNeverGetsAnothersNames(@TempDir Path folder) {
    Jdk.JDK21
        .main(
            flags(),
            ChangingLibraries.class,
            Natives.build(),
            NativeLibraries.build("stacks/plugin.c", "libone.so", "-DWORK=work_one"),
            NativeLibraries.build("stacks/plugin.c", "libtwo.so", "-DWORK=work_two"),
            folder.resolve("libplugin.so"))
        .run();
  }

  @ParameterizedTest
  @LongTermJdks
  void cpuSamplesAddUpAndNameStubs(Jdk jdk) {
    jdk.main(List.of(), CpuShares.class).run();
  }

  @ParameterizedTest
  @LongTermJdks
  void samplesOfJavacReachTheirRoots(Jdk jdk, @TempDir Path classes) {
    jdk.main(List.of(), JavacProfile.class, classes).run();
  }
}
