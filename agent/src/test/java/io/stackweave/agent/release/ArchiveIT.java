package io.stackweave.agent.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses what {@code scripts/package} makes, as somebody would who has nothing else. */
class ArchiveIT {
  private static final String NAME = "stackweave-" + System.getProperty("project.version");

  private static final String DEADLOCK =
      """
      public class Stuck {
        static final java.util.concurrent.Phaser BOTH = new java.util.concurrent.Phaser(2);

        static void cross(Object first, Object second) {
          synchronized (first) {
            BOTH.arriveAndAwaitAdvance();
            synchronized (second) {}
          }
        }

        public static void main(String[] arguments) {
          Thread one = new Thread(() -> cross("a", "b")), two = new Thread(() -> cross("b", "a"));
          one.start();
          two.start();
          var threads = java.lang.management.ManagementFactory.getThreadMXBean();
          while (threads.findDeadlockedThreads() == null) Thread.yield();
          System.out.println("stuck");
        }
      }
      """;

  @TempDir static Path folder;
  private static Path unpacked;

  @BeforeAll
  static void packAndUnpack() throws IOException {
    Command.of(Oracles.projectRoot().resolve("scripts/package"), "--no-build", folder).run();
    Command.of("sha256sum", "--check", NAME + ".tar.gz.sha256").in(folder).run();
    Path place = Files.createDirectory(folder.resolve("any place"));
    Command.of("tar", "-xf", folder.resolve(NAME + ".tar.gz"), "-C", place).run();
    Command.of("chmod", "755", folder, place).run();
    unpacked = place.resolve(NAME);
  }

  @Test
  void anOrdinaryUserWithOnlyJavaFindsADeadlockThroughALink() throws IOException {
    Path path = Files.createDirectory(folder.resolve("path"));
    Files.createSymbolicLink(path.resolve("java"), Jdk.JDK17.tool("java"));
    Path link = path.resolve("stackweave");
    Files.createSymbolicLink(link, path.relativize(unpacked.resolve("bin/stackweave")));
    Path home = Files.createDirectory(folder.resolve("home"));
    Path source = Files.writeString(folder.resolve("Stuck.java"), DEADLOCK);
    Command.of("chmod", "555", path, home, source).run();

    try (Child stuck = ordinary(Jdk.JDK17.java(source).in(home)).start()) {
      stuck.awaitOutput("stuck");
      Command command = Command.of("env", "-i", "PATH=" + path, "HOME=" + home, "stackweave");

      assertThat(
              ordinary(command.with("diagnose", stuck.process().pid(), "-d", "2s").in(home)).run())
          .containsIgnoringCase("deadlock")
          .contains("Stuck.cross");
    } finally {
      Command.of("chmod", "755", path).run();
      Files.delete(path.resolve("java"));
    }
  }

  @Test
  void aJavaHomeThatIsTooOldIsPassedOver() {
    assertThat(
            Command.of(unpacked.resolve("bin/stackweave"), "--version")
                .env("JAVA_HOME", Jdk.JDK8.home())
                .run())
        .startsWith("Stackweave ");
  }

  @Test
  void bashCompletesCommandsAndFlags() {
    assertThat(completionsOf("stackweave prof")).isEqualTo("profile");
    assertThat(completionsOf("stackweave profile --dur")).isEqualTo("--duration");
  }

  @Test
  void itHasTheLicences() {
    assertThat(unpacked.resolve("LICENSE")).content().contains("Apache License");
    assertThat(unpacked.resolve("NOTICE")).content().contains("libunwind");
  }

  private static String completionsOf(String line) {
    String script =
        """
        source share/bash-completion/completions/stackweave
        COMP_LINE=$0 COMP_WORDS=($0)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_stackweave
        echo "${COMPREPLY[@]}"
        """;
    return Command.of("bash", "-c", script, line).in(unpacked).run().strip();
  }

  private static Command ordinary(Command command) {
    return System.getProperty("user.name").equals("root")
        ? command.under(
            Oracles.program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups")
        : command;
  }
}
