package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.ShortJob;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The profile that begins before main and is written at exit. */
class WholeRunIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"JDK17, cpu, return, 0", "JDK25, wall, exit, 3", "JDK21, cpu, signal, 143"})
  void coversAShortJobHoweverItEnds(Jdk jdk, String event, String ending, int code) {
    try (Child job = job(jdk, "profile=" + event + ",output=run-%p.collapsed", ending).start()) {
      if (ending.equals("signal")) {
        job.awaitOutput("ready");
        job.process().destroy();
      }
      String file = "run-" + job.process().pid() + ".collapsed";

      assertThat(job.awaitExit()).as(job.err()).isEqualTo(code);
      assertThat(job.out()).isEqualTo("logs: Logs\nready\n");
      assertThat(job.err()).startsWith("Stackweave: Wrote " + file).hasLineCount(1);
      assertThat(folder.resolve(file))
          .content()
          .containsPattern("JavaMain;.*ShortJob\\.main;\\S+ShortJob\\.crunch");
    }
  }

  @Test
  void aProfileThatCannotBeWrittenIsRefusedAtOnceAndTheJobRuns() {
    Command command = job(Jdk.JDK17, "output=missing/run.html", "return");
    try (Child job = command.env("STACKWEAVE_PROFILE", "cpu").start()) {
      assertThat(job.awaitSuccess()).endsWith("ready\n");
      assertThat(job.err())
          .startsWith("Stackweave: No profile is taken.")
          .contains("its folder does not exist");
    }
  }

  private Command job(Jdk jdk, String options, String ending) {
    return AgentJar.host(jdk, ShortJob.class, AgentJar.flag(options)).with(ending).in(folder);
  }
}
