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
  static final Path STRESS =
      Path.of("target/test-classes/io/stackweave/safety/stress.c").toAbsolutePath();
  static final String CHECKED = "checked \\d+ stacks, \\d+ sleepers and \\d+ patterns\n";

  private static final Path SOURCES =
      Oracles.projectRoot().resolve("observability-core/src/main/c");

  @ParameterizedTest
  @ValueSource(strings = {"address,undefined", "thread"})
  void findNothing(String sanitizers, @TempDir Path folder) {
    Path program = folder.resolve("stress");
    // The handler copies whole frames, so those of the sampled threads must have no poisoned gaps.
    sanitizing(sanitizers).with("--param=asan-stack=0", "-c", STRESS).in(folder).run();
    sanitizing(sanitizers).with("-o", program, "stress.o").with(samplingSources()).in(folder).run();
    // Older sanitizers cannot place their shadow memory under the widest address randomization.
    assertThat(Command.of(program).under(Oracles.program("setarch"), "-R").run()).matches(CHECKED);
  }

  static Object[] samplingSources() {
    return Stream.of(
            ("blocked brief channels handler heap java_threads masks mounted pacer ring sample"
                    + " silent spans syscall_files system threads watchdog watches")
                .split(" "))
        .map(name -> SOURCES.resolve(name + ".c"))
        .toArray();
  }

  static Command compiler(Path program) {
    return Command.of(program, "-std=gnu11", "-O1", "-g", "-D_GNU_SOURCE", "-pthread")
        .with("-Wall", "-Wextra", "-Werror", "-I" + SOURCES);
  }

  private static Command sanitizing(String sanitizers) {
    return compiler(Oracles.program("gcc"))
        .with("-fsanitize=" + sanitizers, "-fno-sanitize-recover=all");
  }
}
