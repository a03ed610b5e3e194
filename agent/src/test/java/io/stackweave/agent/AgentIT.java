package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.Oracles;
import java.io.DataInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

class AgentIT {
  @TempDir Path folder;

  @ParameterizedTest
  @LongTermJdks
  void theJarAloneDoesTheMainJob(Jdk jdk) throws Exception {
    Path alone = Files.createDirectory(folder.resolve("a folder +%20")).resolve("renamed.jar");
    Files.copy(AgentJar.path(), alone);
    MainJob.check(
        AgentJar.host(jdk, Worker.class, "-javaagent:" + alone + "=start-delay=0s").in(folder));
  }

  @Test
  void deliversTheLastPeriodAtExitAndLeavesNoTrace() throws Exception {
    String options = "start-delay=0s,continuous.enabled,continuous.period=1h,command-socket";
    try (Receiver receiver = new Receiver();
        Child child =
            AgentJar.ready(
                AgentJar.host(Jdk.JDK17, Worker.class, AgentJar.flag(options))
                    .env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.endpoint()))) {
      Jmx.await("the agent listens", () -> !socketFolders(child).isEmpty());
      AgentJar.commandLine("profile", child.process().pid(), "-d", "1s").run();
      assertThat(receiver.bodies).isEmpty();

      child.process().getOutputStream().close();
      assertThat(child.awaitSuccess()).isEqualTo("ready\nthreads in main's group: 2\n");
      assertThat(String.join("", receiver.bodies)).contains("Worker.work");
      assertThat(socketFolders(child)).isEmpty();
    }
  }

  @Test
  void showsTheApplicationOnlyItsEntryAndCarriesTheLicence() throws Exception {
    try (ZipFile jar = new ZipFile(AgentJar.path().toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
          .allMatch(
              name -> name.matches("isolated/.*|META-INF/.*|io/stackweave/agent/(spans/)?[^/]+"));
      for (String name : List.of("LICENSE", "NOTICE")) {
        assertThat(jar.getInputStream(jar.getEntry("META-INF/" + name)))
            .hasBinaryContent(Files.readAllBytes(Oracles.projectRoot().resolve(name)));
      }
      DataInputStream entry =
          new DataInputStream(jar.getInputStream(jar.getEntry("io/stackweave/agent/Entry.class")));
      entry.skipNBytes(6);
      assertThat(entry.readShort()).as("Java 8's class file version").isEqualTo((short) 52);
    }
  }

  private static List<String> socketFolders(Child child) {
    String prefix = ".stackweave-" + child.process().pid() + "-";
    return List.of(Path.of("/tmp").toFile().list((parent, name) -> name.startsWith(prefix)));
  }
}
