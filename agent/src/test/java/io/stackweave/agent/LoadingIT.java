package io.stackweave.agent;

import static io.stackweave.agent.AgentJar.commandLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.FullHeap;
import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a command loads into a JVM, and what it says when it should not or cannot. */
class LoadingIT {
  @TempDir Path folder;

  /** The tests' JDK 21 is a build whose libraries have no build id. */
  @Test
  void theCommandNamesTheJdksLibrariesWithoutABuildIdToo() throws Exception {
    Path log = folder.resolve("classes.log");
    try (Child host =
        AgentJar.ready(AgentJar.host(Jdk.JDK21, Worker.class, "-Xlog:class+load:file=" + log))) {
      // The worker's zlib is no part of that JDK, and has no build id either.
      Command profile = commandLine("profile", host.process().pid(), "-e", "wall", "-d", "1s");
      assertThat(profile.with("-t", "VM Thread", "-f", "collapsed").run())
          .contains("VMThread::run;");
      assertThat(log).content().doesNotContain("io.stackweave.internal");
    }
  }

  /** One that is half as large as a region of G1 can start a marking of the whole heap. */
  @Test
  void aFirstDumpAndProfileMakeNoHumongousObject() throws IOException {
    Path log = folder.resolve("gc.log");
    Object[] flags = {
      "-XX:+UseG1GC",
      "-XX:G1HeapRegionSize=1m",
      "-XX:InitiatingHeapOccupancyPercent=0",
      "-Xlog:gc:file=" + log
    };
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class, flags))) {
      long pid = host.process().pid();

      assertThat(commandLine("dump", pid).run()).contains("Worker.work");
      assertThat(commandLine("profile", pid, "-e", "wall", "-d", "1s", "-f", "collapsed").run())
          .contains("Worker.work");
      assertThat(log).content().contains("Using G1").doesNotContain("Humongous");
    }
  }

  /** Attaching adds java.instrument, if the runtime has it. */
  @ParameterizedTest
  @CsvSource({"'java.instrument,java.management', java.logging", "java.base, java.management"})
  void aDumpNeedsNoModuleAndTheStatusNamesTheMissing(String given, String missing) {
    String modules = "--limit-modules=" + given;
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class, modules))) {
      long pid = host.process().pid();

      assertThat(commandLine("dump", pid).run()).contains("Worker.work");
      assertThat(commandLine("status", pid).run()).contains("Ready", "lacks " + missing);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JDK17 | -XX:MaxDirectMemorySize=1k       | raise -XX:MaxDirectMemorySize
          JDK25 | -XX:MaxMetaspaceSize=8m          | MB of metaspace free
          JDK21 | -XX:-EnableDynamicAgentLoading   | refuses agents
          JDK17 | -XX:+DisableAttachMechanism      | has attaching turned off
          JDK17 | -Xrs                             | runs with -Xrs
          """)
  void aJvmThatCannotTakeTheModuleIsUnharmedAndTheCauseIsTold(Jdk jdk, String flag, String told)
      throws IOException {
    try (Child host = AgentJar.ready(AgentJar.host(jdk, Worker.class, flag))) {
      // As a cleaner of /tmp would. Only -Xrs opens it before it is asked to.
      Files.deleteIfExists(Path.of("/tmp/.java_pid" + host.process().pid()));
      assertRefused(host, told);
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, -XX:+UseG1GC", "JDK25, -XX:+UseSerialGC"})
  void nothingIsLoadedIntoANearlyFullHeap(Jdk jdk, String collector) throws IOException {
    Object[] flags = {"-Xmx64m", collector, "-XX:+ExitOnOutOfMemoryError"};
    try (Child host = AgentJar.ready(AgentJar.host(jdk, FullHeap.class, flags))) {
      assertRefused(host, "MB of heap free");
    }
  }

  /** Status is the one command that has no way from outside. */
  private static void assertRefused(Child host, String told) throws IOException {
    try (Child status = commandLine("status", host.process().pid()).start()) {
      assertThat(status.awaitExit()).isEqualTo(1);
      assertThat(status.err()).contains(told);
    }
    assertThat(Path.of("/proc/" + host.process().pid() + "/maps"))
        .content()
        .doesNotContain("libstackweave");
    host.process().getOutputStream().close();
    assertThat(host.awaitSuccess()).doesNotContain("Full thread dump");
  }
}
