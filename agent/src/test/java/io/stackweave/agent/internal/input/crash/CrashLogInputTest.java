package io.stackweave.agent.internal.input.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.Programs;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CrashLogInputTest {
  @TempDir Path folder;

  static Stream<Jdk> jdks() {
    return Programs.FULL_MATRIX ? Stream.of(Jdk.values()) : Stream.of(Jdk.JDK8, Jdk.JDK25);
  }

  @ParameterizedTest
  @MethodSource("jdks")
  void theCrashedThreadHasItsJavaAndNativeFrames(Jdk jdk) throws IOException {
    Programs.compile("Tangle", folder);
    Path log = crash(jdk, "-cp", folder, "Tangle", "crash");

    assertThat(text(log, null))
        .contains("# CRASHED: \"main\", of SIGSEGV at address 0x8 (SEGV_MAPERR)")
        .containsSubsequence(
            "native free (",
            "Unsafe.freeMemory",
            "at Tangle.crash",
            "at Tangle.main",
            "stub call_stub",
            "(libjvm.so)")
        .containsPattern("The log lists \\d+ other threads");

    // The JVM may die while it writes, at any line.
    List<String> lines = Files.readAllLines(log);
    for (int kept = 5; kept < 70; kept += 8) {
      Path cut = Files.write(folder.resolve("cut"), lines.subList(0, kept));
      assertThat(text(cut, null)).contains("of SIGSEGV");
    }
  }

  @Test
  void aLibraryNamesFramesOnlyIfItIsTheOneThatCrashed() throws IOException {
    Path library = build(1, folder.resolve("libfault.so"));
    Path log =
        crash(
            Jdk.JDK17,
            "-cp",
            System.getProperty("java.class.path"),
            Faulty.class.getName(),
            library);
    assertThat(text(log, null))
        .containsSubsequence(
            "native read_entry (fault.c:2, libfault.so)", "Faulty.fault", "Faulty.main");

    Path root = Files.createDirectory(folder.resolve("root"));
    Files.move(library, root.resolve("libfault.so"));
    build(2, library);
    assertThat(text(log, null))
        .contains("The frames of libfault.so are as")
        .doesNotContain("fault.c");
    assertThat(text(log, root))
        .contains("(fault.c:2, libfault.so)")
        .doesNotContain("The frames of");
  }

  @Test
  void aFatalErrorWithoutASignalKeepsItsMessage() throws IOException {
    Programs.compile("Counted", folder);
    Path log = crash(Jdk.JDK17, "-Xmx8m", "-XX:+CrashOnOutOfMemoryError", "-cp", folder, "Counted");

    assertThat(text(log, null))
        .contains("of Internal Error", "# fatal error: OutOfMemory encountered", "at Counted.");
  }

  static final class Faulty {
    private static native int fault();

    public static void main(String[] args) {
      System.load(args[0]);
      System.exit(fault());
    }

    private Faulty() {}
  }

  private static Path build(int seed, Path library) {
    Path source = Oracles.projectRoot().resolve("agent/src/test/resources/input/fault.c");
    Command.of(Oracles.program("gcc"), "-g", "-shared", "-fPIC", "-DSEED=" + seed)
        .with("-o", library, source)
        .run();
    return library;
  }

  private Path crash(Jdk jdk, Object... arguments) {
    Path log = folder.resolve("hs_err.log");
    Command java = jdk.java("-XX:ErrorFile=" + log).with(arguments);
    try (Child child =
        java.under("bash", "-c", "ulimit -c 0; exec \"$@\"", "-").in(folder).start()) {
      assertThat(child.awaitExit()).isNotZero();
    }
    return log;
  }

  private static String text(Path log, Path root) throws IOException {
    Wanted wanted = new Wanted(Optional.empty(), Optional.ofNullable(root));
    return new RecordedCapture(Inputs.read(List.of(log), wanted)).render("text");
  }
}
