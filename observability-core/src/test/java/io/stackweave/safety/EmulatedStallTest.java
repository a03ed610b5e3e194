package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.EmulatedJdk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A stall on an emulated AArch64 machine, for scripts/aarch64/test. */
@EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
class EmulatedStallTest {
  @Test
  void aCountedLoopIsNamedWithItsLine(@TempDir Path folder) {
    String check = "aCountedLoopIsNamedWithItsLine";
    EmulatedJdk.library(
        folder, "io/stackweave/safety/natives.c", "libsafety-natives.so", "-Wl,-z,now");
    List<String> flags = new ArrayList<>(List.of(StallTest.SERIAL));
    flags.addAll(List.of("-Dfixtures=/job", "-Dstackweave.symbols.path=/none"));
    EmulatedJdk jdk = EmulatedJdk.JDK17;

    assertThat(
            jdk.boot(folder, jdk.main(flags, Checks.class, StallTest.class.getName(), check)).run())
        .contains("passed " + check);
  }
}
