package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

/** Builds {@code src/it/consumer} against a scratch repository that holds this build's jars. */
@Tag("slow")
class InstalledArtifactsIT {
  private static final String VERSION = System.getProperty("project.version");

  @TempDir static Path scratch;

  @BeforeAll
  static void buildTheConsumer() throws IOException {
    Path root = Oracles.projectRoot();
    Path repository = scratch.resolve("repository");
    install(repository, "stackweave-parent", root.resolve("pom.xml"), ".pom");
    for (String module : List.of("observability-core", "jmx-bridge", "otel-exporter")) {
      String artifact = "stackweave-" + module;
      Path jar = root.resolve(module + "/target/" + artifact + "-" + VERSION + ".jar");
      install(repository, artifact, root.resolve(module + "/pom.xml"), ".pom");
      install(repository, artifact, jar, ".jar");
    }

    Command.of("cp", "-r", root.resolve("agent/src/it/consumer"), scratch).run();
    try (ScratchRepository local = ScratchRepository.in(repository)) {
      local
          .maven(scratch.resolve("consumer"), "-Dstackweave.version=" + VERSION)
          .with("compiler:compile", "dependency:copy-dependencies")
          .run();
    }
  }

  @ParameterizedTest
  @LongTermJdks
  void anotherProjectDoesTheMainJob(Jdk jdk) throws Exception {
    MainJob.check(
        jdk.java(Jmx.ON_LOOPBACK, "-cp", "classes:dependency/*", "consumer.Worker")
            .in(scratch.resolve("consumer/target")));
  }

  @Test
  void aModuleDoesTheMainJobToo() throws Exception {
    Path source = scratch.resolve("consumer/src/main/java/consumer/Worker.java");
    try (Child compiler = compileModule(source)) {
      compiler.awaitSuccess();
    }
    MainJob.check(
        Jdk.JDK17
            .java(Jmx.ON_LOOPBACK, "-p", "module:dependency", "-m", "consumer/consumer.Worker")
            .in(scratch.resolve("consumer/target")));
  }

  @Test
  void aModuleCannotSeeTheInternals() throws Exception {
    Path source =
        Files.writeString(
            scratch.resolve("Nosy.java"),
            "package consumer; class Nosy { io.stackweave.internal.bridge.Formats formats; }");
    try (Child compiler = compileModule(source)) {
      assertThat(compiler.awaitExit()).isOne();
      assertThat(compiler.err()).contains("package io.stackweave.internal.bridge is not visible");
    }
  }

  private static Child compileModule(Path source) throws IOException {
    Path descriptor =
        Files.writeString(
            scratch.resolve("module-info.java"),
            "module consumer { requires stackweave.jmx.bridge; requires stackweave.otel.exporter;"
                + " }");
    return Command.of(Jdk.JDK17.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-p", "dependency")
        .with("-d", "module", descriptor, source)
        .in(scratch.resolve("consumer/target"))
        .start();
  }

  private static void install(Path repository, String artifact, Path file, String extension)
      throws IOException {
    Path folder = repository.resolve("io/stackweave/" + artifact + "/" + VERSION);
    Files.copy(file, Files.createDirectories(folder).resolve(artifact + "-" + VERSION + extension));
  }
}
