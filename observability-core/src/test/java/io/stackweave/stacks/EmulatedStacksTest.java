package io.stackweave.stacks;

import static io.stackweave.testing.EmulatedJdk.LONG_RUN;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.EmulatedJdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stacks on an emulated AArch64 machine. All but the first test are for scripts/aarch64/test. */
@Tag("slow")
class EmulatedStacksTest {
  /** C2 costs the emulator most, and the short test has the recordings to stand in for it. */
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  @TempDir Path folder;

  @Test
  void theChainIsWholeAndNoLeafHasAGuessedCaller() {
    checkChain(EmulatedJdk.JDK17);
  }

  @Test
  @EnabledIfSystemProperty(named = LONG_RUN, matches = "true")
  void soItIsWithSignedReturnAddressesAndLargerPages() {
    checkChain(EmulatedJdk.JDK25);
  }

  private void checkChain(EmulatedJdk jdk) {
    String leaves =
        EmulatedJdk.library(folder, "stacks/leaves.c", "libleaves.so", "-Wl,-Bsymbolic");
    assertThat(run(jdk, flags(QUICK), EmulatedChain.class, chain(), leaves))
        .contains("Ready: Java and native frames");
  }

  /**
   * The walker lags by many seconds there. So that this measures the walk, and not how much code is
   * freed meanwhile, the JVM has room enough to free none.
   */
  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  @EnabledIfSystemProperty(named = LONG_RUN, matches = "true")
  void samplesOfJavacReachTheirRoots(EmulatedJdk jdk) {
    Path sources =
        Oracles.projectRoot()
            .resolve("observability-core/src/main/java/io/stackweave/internal/arch/all");
    List<String> flags = flags("-XX:MetaspaceSize=256m", "-Xms600m", "-XX:-MethodFlushing");
    run(jdk, flags, JavacProfile.class, "/tmp/classes", sources, 995);
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  @EnabledIfSystemProperty(named = LONG_RUN, matches = "true")
  void noSampleHasAnImpossibleCallerOrAnotherClassesName(EmulatedJdk jdk) throws IOException {
    String compilers =
        c2OnlyFor("\"generated*::*\", \"*CallGraphOracle*::*\"", "c2: {Exclude: false}");
    run(
        jdk,
        flags(compilers, "-XX:-DisplayVMOutput", "-Xms256m", "-Doracle.slowdown=10"),
        CallGraphOracle.class,
        1_000,
        "/none");
  }

  @Test
  @EnabledIfSystemProperty(named = LONG_RUN, matches = "true")
  void aVirtualThreadStandsOnItsCarrier() {
    run(EmulatedJdk.JDK25, flags(QUICK), VirtualThreads.class);
  }

  /** With the flags of scripts/record-stacks, except that C1 compiles all but the programs. */
  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  @EnabledIfSystemProperty(named = "aarch64.record", matches = "true")
  void recordSituations(EmulatedJdk jdk) throws IOException {
    String compilers =
        c2OnlyFor(
            "\"*SituationPrograms*::*\", \"generated*::*\"",
            "c1: {Exclude: true}, c2: {BackgroundCompilation: false}");
    String flags =
        compilers
            + " -XX:-DisplayVMOutput -XX:+UseSerialGC"
            + " -Xmn600m -XX:MetaspaceSize=200m -XX:-UseCodeCacheFlushing -XX:CompileCommand=quiet"
            + " -XX:CompileCommand=exclude,*::interpreted* -XX:CompileCommand=exclude,*::park*"
            + " -XX:CompileCommand=dontinline,*::apart*";
    run(jdk, flags(flags.split(" ")), SituationRecorder.class, chain(), "/job");
    Path recordings =
        Files.createDirectories(Path.of("src/test/resources/stacks/recordings/aarch64"));
    try (Stream<Path> files = Files.list(folder.resolve("aarch64"))) {
      for (Path file : files.toList()) {
        Files.copy(
            file, recordings.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /** Returns the flag that keeps C2 to some methods, with these directives for them. */
  private String c2OnlyFor(String patterns, String directives) throws IOException {
    Files.writeString(
        folder.resolve("compilers.json"),
        "[{match: [%s], %s}, {match: \"*::*\", c2: {Exclude: true}}]"
            .formatted(patterns, directives));
    return "-XX:CompilerDirectivesFile=/job/compilers.json";
  }

  private String chain() {
    return EmulatedJdk.library(folder, "stacks/chain.c", "libchain.so");
  }

  /** Reading debug files would take minutes. */
  private static List<String> flags(String... flags) {
    return Stream.concat(
            Stream.of("-XX:+DebugNonSafepoints", "-Dstackweave.symbols.path=/none"),
            Stream.of(flags))
        .toList();
  }

  private String run(EmulatedJdk jdk, List<String> flags, Class<?> main, Object... arguments) {
    String out = jdk.boot(folder, jdk.main(flags, main, arguments)).run();
    System.out.print(jdk + " " + main.getSimpleName() + ": " + out);
    return out;
  }
}
