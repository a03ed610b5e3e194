package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stackweave.agent.hosts.Wanderer;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Whatever state the command is in, the application runs on, and can end. */
class SuspendedCommandIT {
  /** Stops the job $1 again and again, and fails if a thread of process $2 then stays held. */
  private static final String STOP_AND_GO =
      """
      for round in {1..80}; do
        kill -STOP -- -$1
        sleep 0.01
        SECONDS=0
        while grep -qs 'tracing stop' /proc/$2/task/*/status; do
          ((SECONDS < 10)) || { echo "held in round $round"; exit 1; }
          sleep 0.01
        done
        kill -CONT -- -$1
        sleep 0.01
      done
      """;

  @Test
  void aStoppedCommandHoldsNoThread() throws Exception {
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    assumeTrue(
        Command.of("id", "-u").run().strip().equals("0")
            || !Files.exists(yama)
            || Files.readAllLines(yama).contains("0"),
        "Yama lets no process trace its sibling");
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Wanderer.class));
        Child command = profile(host).with("--outside").under(Oracles.program("setsid")).start()) {
      command.awaitOutput("Taking");
      Command.of("bash", "-c", STOP_AND_GO, "-", pid(command), pid(host)).run();

      signal(command, "TERM");
      assertThat(command.awaitSuccess()).contains("Wanderer.wander");
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
  }

  @Test
  void aJvmEndsThoughItsCommandDoesNotRead() throws Exception {
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Wanderer.class));
        Child command = profile(host).start()) {
      command.awaitOutput("Taking");
      signal(command, "STOP");
      Thread.sleep(1_500);

      host.process().destroy();
      assertThat(host.process().waitFor(7, TimeUnit.SECONDS)).as("it has ended").isTrue();
      signal(command, "CONT");
      assertThat(command.awaitExit()).as("it keeps what it had read").isZero();
      assertThat(command.err()).contains("because the JVM ended");
    }
  }

  private static Command profile(Child host) {
    return AgentJar.commandLine("profile", pid(host), "-e", "wall", "-i", "1ms", "-d", "10m")
        .with("-t", "wanderer", "-f", "collapsed");
  }

  private static void signal(Child child, String name) {
    Command.of("bash", "-c", "kill -" + name + " " + pid(child)).run();
  }

  private static long pid(Child child) {
    return child.process().pid();
  }
}
