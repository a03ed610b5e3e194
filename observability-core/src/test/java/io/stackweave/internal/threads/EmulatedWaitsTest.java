package io.stackweave.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.EmulatedJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Native waits and lines on an emulated AArch64 machine, for scripts/aarch64/test. */
@EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
class EmulatedWaitsTest {
  private static final String MUTEX = "pthread mutex 0x\\p{XDigit}+";

  @Test
  void aDumpExplainsMutexesAndCalls(@TempDir Path folder) throws IOException {
    String library =
        EmulatedJdk.library(folder, "io/stackweave/internal/threads/waits.c", "libwaits.so");
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    List<String> flags = List.of("-XX:TieredStopAtLevel=1", "-Dstackweave.symbols.path=/none");
    jdk.boot(
            folder,
            jdk.main(flags, WaitScenes.class, library, "/tmp") + " </dev/null && cp /tmp/all /job")
        .run();
    String dump = Files.readString(folder.resolve("all"));

    assertThat(dump)
        .containsPattern("#   \"reader\" waits for " + MUTEX + ", held by \"flusher\"\n")
        .containsPattern("native \\w+ \\(waits\\.c:\\d+, libwaits\\.so\\)")
        .containsPattern("# kernel: sleeping in ppoll.*fd \\d+")
        .contains("\n# \"holder\" holds up 8 threads: ");
    for (String name : List.of("lookalike-libc", "lookalike-inline")) {
      String entry = dump.substring(dump.indexOf("\n\"" + name + "\" "));
      assertThat(entry.substring(0, entry.indexOf("\n\n")))
          .contains("# kernel: sleeping in futex\n")
          .doesNotContain("# waits");
    }
  }
}
