package io.stackweave.agent.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.ScratchRepository;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Builds the last commit afresh, so it takes minutes. */
@Tag("matrix")
class DeployIT {
  private static final String VERSION = System.getProperty("project.version");
  private static final List<String> LIBRARIES =
      List.of("observability-core", "jmx-bridge", "otel-exporter", "spring-boot-starter");

  private static final String APPLICATION =
      """
      package consumer;

      @org.springframework.boot.autoconfigure.SpringBootApplication
      public class Application {
        public static void main(String[] arguments) {
          org.springframework.boot.SpringApplication.run(Application.class, arguments);
        }
      }
      """;

  @TempDir Path scratch;

  @Test
  @Timeout(900)
  void aSpringBootApplicationIsBuiltFromWhatIsDeployed() throws IOException {
    Path clone = scratch.resolve("clone");
    Path deployed = scratch.resolve("deployed");
    Path application = clone.resolve("agent/src/it/boot");
    Oracles.program("install");
    Command.of(Oracles.program("git"), "clone", "-q", Oracles.projectRoot().toUri(), clone).run();
    Path sources = Files.createDirectories(application.resolve("src/main/java/consumer"));
    Files.writeString(sources.resolve("Application.java"), APPLICATION);
    try (ScratchRepository local = ScratchRepository.in(scratch.resolve("local"))) {
      local
          .maven(clone, "deploy", "-Drelease", "-Dmaven.test.skip", "-Dmaven.install.skip")
          .with("-DaltDeploymentRepository=folder::" + deployed.toUri())
          .run();
      local
          .maven(application, "package", "-Dstackweave.version=" + VERSION)
          .with("-Dstackweave.repository=" + deployed.toUri())
          .run();
    }

    assertThat(deployed.resolve("io/stackweave").toFile().list())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(LIBRARIES.stream(), Stream.of("agent", "bom", "parent"))
                .map("stackweave-"::concat)
                .toList());
    for (String library : LIBRARIES) {
      Path folder = deployed.resolve("io/stackweave/stackweave-" + library).resolve(VERSION);
      assertThat(entries(folder, "-sources.jar")).anyMatch(name -> name.endsWith(".java"));
      assertThat(entries(folder, "-javadoc.jar"))
          .anyMatch(name -> name.endsWith("package-summary.html"))
          .noneMatch(name -> name.contains("internal"));
    }
    try (Child boot =
        Jdk.JDK17
            .java("-jar", application.resolve("target/boot-1.jar"), "--server.port=0")
            .with("--server.address=127.0.0.1")
            .with("--management.endpoints.web.exposure.include=stackweave")
            .start()) {
      String site = "http://127.0.0.1:" + boot.awaitOutput("started on port (\\d+)").group(1);
      assertThat(Command.of("curl", "-sf", site + "/actuator/stackweave/threaddump").run())
          .contains("at org.apache.tomcat.", "libjvm.so");
    }
  }

  private static List<String> entries(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      Path jar = files.filter(file -> file.toString().endsWith(ending)).findAny().orElseThrow();
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        return zip.stream().map(ZipEntry::getName).toList();
      }
    }
  }
}
