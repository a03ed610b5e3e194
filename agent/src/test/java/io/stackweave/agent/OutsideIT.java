package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.internal.outside.process.HangCheck;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line on JVMs that cannot or should not load the module. */
class OutsideIT {
  private static final Path EXAMPLES = Oracles.projectRoot().resolve("examples/troubles");

  @BeforeAll
  static void needsTheRightToTrace() throws IOException {
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    assumeTrue(
        isRoot() || !Files.exists(yama) || Files.readAllLines(yama).contains("0"),
        "Yama lets no process trace its sibling");
  }

  @Test
  void aStoppedJvmIsReadAndPrintsNothingWhenItResumes() throws IOException {
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK25, Worker.class))) {
      signal(host, "STOP");
      try (Child dump = AgentJar.commandLine("dump", pid(host)).start()) {
        assertThat(dump.awaitSuccess()).contains("\"worker\"", "Worker.work(Worker.java:");
        assertThat(dump.err()).hasLineCount(1).contains("is stopped", "from outside");
      }
      assertThat(Files.readString(Path.of("/proc/" + pid(host) + "/maps"))).doesNotContain("probe");

      signal(host, "CONT");
      host.process().getOutputStream().close();
      assertThat(host.awaitSuccess()).doesNotContain("Full thread dump");
    }
  }

  @Test
  void aProfileEndsWithItsSamplesOnSigtermAndHarmsNothingOnSigkill() throws Exception {
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class))) {
      for (String signal : List.of("KILL", "KILL", "TERM")) {
        try (Child profile =
            AgentJar.commandLine("profile", pid(host), "--outside", "-e", "wall", "-i", "1ms")
                .with("-d", "10m", "-f", "collapsed")
                .start()) {
          profile.awaitOutput("from outside");
          Thread.sleep(signal.equals("TERM") ? 2_000 : 500);
          signal(profile, signal);
          assertThat(profile.awaitExit()).isEqualTo(signal.equals("TERM") ? 0 : 137);
          assertThat(profile.out().contains("Worker.main")).isEqualTo(signal.equals("TERM"));
        }
      }
      // Exiting needs every Java thread to reach a safepoint, so none has been left stopped.
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
  }

  @Test
  void theGuidesHangIsFoundWithoutASignal() throws InterruptedException {
    try (Child host =
        Jdk.JDK17.java("-XX:+UseSerialGC", "-Xmx64m", EXAMPLES.resolve("Hang.java")).start()) {
      host.awaitOutput("process");
      awaitHang(host);
      try (Child dump = AgentJar.commandLine("dump", pid(host)).start()) {
        assertThat(dump.awaitSuccess())
            .containsSubsequence("safepoint: \"loan-quotes\"", "at Hang.balanceAfter(Hang.java:");
        assertThat(dump.err()).contains("from outside");
      }
    }
  }

  @Test
  void anotherUsersJvmIsRefusedWithTheCure(@TempDir Path folder) throws IOException {
    assumeTrue(isRoot(), "only root can be two users");
    Path setpriv = Oracles.program("setpriv");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path jar = Files.copy(AgentJar.path(), folder.resolve("agent.jar"));
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class));
        Child dump =
            Jdk.JDK17
                .java("-Djna.tmpdir=" + folder, "-jar", jar, "dump", "--outside", pid(host))
                .under(setpriv, "--reuid=65534", "--regid=65534", "--clear-groups")
                .in(folder)
                .start()) {
      assertThat(dump.awaitExit()).isEqualTo(1);
      assertThat(dump.err()).contains("it runs as user 0", "sudo", "Docker", "Kubernetes");
    }
  }

  @Test
  void wrongRequestsAreRefused() {
    assertRefused(2, "neither a process id nor a file", "dump", "core");
    assertRefused(1, "as a JVM's core file: it is not an ELF file", "dump", AgentJar.path());
    assertRefused(2, "only cpu and wall", "profile", "1", "--outside", "-e", "alloc");
  }

  private static void assertRefused(int code, String words, Object... arguments) {
    try (Child command = AgentJar.commandLine(arguments).start()) {
      assertThat(command.awaitExit()).isEqualTo(code);
      assertThat(command.err()).contains(words);
    }
  }

  private static void awaitHang(Child host) throws InterruptedException {
    for (int look = 0; !HangCheck.awaitsSafepoint(pid(host)); look++) {
      assertThat(look).as("looks for the hang").isLessThan(1_200);
      Thread.sleep(100);
    }
  }

  private static void signal(Child child, String name) {
    Command.of("bash", "-c", "kill -" + name + " " + pid(child)).run();
  }

  private static long pid(Child child) {
    return child.process().pid();
  }

  private static boolean isRoot() {
    return Command.of("id", "-u").run().strip().equals("0");
  }
}
