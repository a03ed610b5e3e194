package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ring, the handler, the memory events and the tracer, outside a JVM. */
@Tag("slow")
class SanitizersTest {
  static final Path STRESS =
      Path.of("target/test-classes/io/stackweave/safety/stress.c").toAbsolutePath();
  static final String CHECKED = "checked \\d+ stacks, \\d+ sleepers and \\d+ patterns\n";

  private static final Path SOURCES =
      Oracles.projectRoot().resolve("observability-core/src/main/c");

  @ParameterizedTest
  @ValueSource(strings = {"address,undefined", "thread"})
  void findNothing(String sanitizers, @TempDir Path folder) throws IOException {
    Supplier<Command> gcc = () -> sanitizing(sanitizers).in(folder);
    gcc.get().with("-c").with(samplingSources()).run();
    Object[] sampling = filesIn(folder);
    // A sample copies whole frames, so those of the sampled threads must have no poisoned gaps.
    Supplier<Command> linker = () -> gcc.get().with("--param=asan-stack=0", "-o", "stress");

    linker.get().with(STRESS).with(sampling).run();
    assertThat(stress(folder).run()).matches(CHECKED);

    Path jni = Path.of(System.getProperty("java.home"), "include");
    gcc.get().with("-shared", "-fPIC", "-o", "kept.so", STRESS.resolveSibling("churn.c")).run();
    Path closed = Files.copy(folder.resolve("kept.so"), folder.resolve("closed.so"));
    linker
        .get()
        .with("-I" + jni, "-I" + jni.resolve("linux"), "-I" + SOURCES.resolve(processor()))
        .with(STRESS.resolveSibling("stress_events.c"), STRESS.resolveSibling("mock_jvm.c"))
        .with(filesIn(SOURCES.resolve("events")))
        .with(sampling)
        .run();
    assertThat(stress(folder).with(folder.resolve("kept.so"), closed).run())
        .matches("checked [1-9]\\d* objects, [1-9]\\d* blocks and [1-9]\\d* buffers\n");

    gcc.get().with("-o", "stress", STRESS.resolveSibling("stress_tracer.c")).run();
    assertThat(stress(folder).run()).isEqualTo("checked 200 copies\n");
  }

  /** Older sanitizers cannot place their shadow memory under the widest address randomization. */
  private static Command stress(Path folder) {
    return Command.of(folder.resolve("stress")).under(Oracles.program("setarch"), "-R");
  }

  private static Object[] filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> !file.toString().endsWith(".h")).sorted().toArray();
    }
  }

  private static String processor() {
    return System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  static Object[] samplingSources() {
    return Stream.of(
            ("blocked brief channels handler jvm/heap jvm/java_threads masks jvm/mounted pacer ring"
                    + " sample silent spans system threads watchdog watches")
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
