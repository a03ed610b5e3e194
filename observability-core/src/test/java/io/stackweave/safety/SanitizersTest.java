package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ring and the handler, outside a JVM. */
class SanitizersTest {
  @ParameterizedTest
  @ValueSource(strings = {"address,undefined", "thread"})
  void findNothing(String sanitizers, @TempDir Path folder) {
    Path sources = Oracles.projectRoot().resolve("observability-core/src/main/c");
    Path stress = Path.of("target/test-classes/io/stackweave/safety/stress.c").toAbsolutePath();
    Path program = folder.resolve("stress");
    // The handler copies whole frames, so those of the sampled threads must have no poisoned gaps.
    compiler(sanitizers, sources).with("--param=asan-stack=0", "-c", stress).in(folder).run();
    compiler(sanitizers, sources)
        .with("-o", program, "stress.o")
        .with(
            Stream.of(
                    "blocked channels handler pacer ring sample spans system threads watchdog"
                        .split(" "))
                .map(name -> sources.resolve(name + ".c"))
                .toArray())
        .in(folder)
        .run();
    // Older sanitizers cannot place their shadow memory under the widest address randomization.
    assertThat(Command.of(program).under(Oracles.program("setarch"), "-R").run())
        .matches("checked \\d+ stacks, \\d+ sleepers and \\d+ patterns\n");
  }

  private static Command compiler(String sanitizers, Path sources) {
    return Command.of(
            Oracles.program("gcc"), "-std=gnu11", "-O1", "-g", "-D_GNU_SOURCE", "-pthread")
        .with("-Wall", "-Wextra", "-Werror", "-I" + sources)
        .with("-fsanitize=" + sanitizers, "-fno-sanitize-recover=all");
  }
}
