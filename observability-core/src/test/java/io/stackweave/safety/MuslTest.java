package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Stackweave;
import io.stackweave.internal.target.CLibrary;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.ThisMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No JDK for musl can be had to test with, so Stackweave refuses to run on it, and says so. */
class MuslTest {
  private static final String REFUSAL = "Stackweave does not support musl";

  @TempDir Path folder;

  @Test
  void aProcessOnMuslIsToldFromOneOnGlibc() throws IOException {
    Files.writeString(
        folder.resolve("wait.c"),
        "#include <unistd.h>\nint main(void) { write(1, \"ready\\n\", 6); return pause(); }\n");
    Command.of(Oracles.program("musl-gcc"), "-o", "wait", "wait.c")
        .env("REALGCC", "gcc")
        .in(folder)
        .run();
    try (Child child = Command.of(folder.resolve("wait")).start()) {
      child.awaitOutput("ready");
      List<String> maps = Files.readAllLines(Path.of("/proc/" + child.process().pid() + "/maps"));
      assertThat(CLibrary.isMusl(maps)).isTrue();
    }
    assertThat(CLibrary.isMusl(Files.readAllLines(Path.of("/proc/self/maps")))).isFalse();
  }

  /** A library with the name of musl's loader stands in for it. */
  @Test
  void theApplicationRunsOnAndNothingIsLoaded() {
    Path loader = NativeLibraries.build("stacks/plugin.c", "ld-musl-any.so.1", "-DWORK=work");
    assertThat(Jdk.JDK17.main(List.of(), OnMusl.class).env("LD_PRELOAD", loader).run())
        .contains(REFUSAL, "Use an image that has glibc")
        .doesNotContain("libstackweave-probe", "jna");
  }

  static final class OnMusl {
    public static void main(String[] arguments) throws IOException {
      try (Stackweave stackweave = Stackweave.open()) {
        System.out.println(stackweave.status());
        System.out.println(Files.readString(Path.of("/proc/self/maps")));
      }
    }

    private OnMusl() {}
  }

  /** The ring, the handler, the timers and the copying of stacks do not depend on glibc. */
  @Test
  void theSamplingCodeRunsOnMusl() throws IOException {
    // musl's compiler sees none of the kernel's headers.
    Path kernel = Files.createDirectory(folder.resolve("kernel"));
    Path include = Path.of("/usr/include");
    Files.createSymbolicLink(kernel.resolve("linux"), include.resolve("linux"));
    Files.createSymbolicLink(kernel.resolve("asm-generic"), include.resolve("asm-generic"));
    Files.createSymbolicLink(
        kernel.resolve("asm"),
        include.resolve(ThisMachine.LIBC.getParent().getFileName()).resolve("asm"));
    SanitizersTest.compiler(Oracles.program("musl-gcc"))
        .env("REALGCC", "gcc")
        .with("-idirafter", kernel, "-o", "stress", SanitizersTest.STRESS)
        .with(SanitizersTest.samplingSources())
        .in(folder)
        .run();
    assertThat(Command.of(folder.resolve("stress")).run()).matches(SanitizersTest.CHECKED);
  }
}
