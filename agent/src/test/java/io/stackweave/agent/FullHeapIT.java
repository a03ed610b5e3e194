package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.FullHeap;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The module and the command tell a heap that is full from one that only looks so. */
@Tag("slow")
class FullHeapIT {
  private final GcLog log;

  FullHeapIT(@TempDir Path folder) {
    log = new GcLog(folder.resolve("gc.log"));
  }

  /** The empty survivor space has 16 MB, which {@link Runtime} counts as free. */
  @ParameterizedTest
  @CsvSource({"JDK25, Parallel", "JDK17, Serial"})
  void aFullHeapRefusesWithoutBeingCollectedAgainAndAgain(Jdk jdk, String collector)
      throws Exception {
    String agent = AgentJar.flag("command-socket,start-delay=0s,continuous.enabled");
    try (Child host = host(jdk, collector, agent, "-Dwait=true", "-Dfree=2").start()) {
      fillOnceLoaded(host);
      log.sinceLastLook();

      host.awaitOutput("of free heap, and this JVM has [0-3] MB");
      Thread.sleep(1_500);
      assertThat(log.sinceLastLook().full()).isLessThanOrEqualTo(1);
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, Serial", "JDK25, Parallel"})
  void aMegabyteIsEnoughForADumpAndEveryProfile(Jdk jdk, String collector) throws Exception {
    try (Child host = AgentJar.ready(host(jdk, collector, "-Dfree=1"))) {
      long pid = host.process().pid();
      log.sinceLastLook();

      assertThat(AgentJar.commandLine("dump", pid).run()).contains("FullHeap.main");
      for (String event : "cpu wall lock alloc live native-alloc native-live".split(" ", -1)) {
        try (Child profile =
            AgentJar.commandLine("profile", pid, "-e", event, "-d", "100ms").start()) {
          profile.awaitSuccess();
          assertThat(profile.err()).doesNotContain("outside");
        }
        // The JVM's sampler serves only a Java thread, and a new one takes a piece of eden.
        assertThat(log.sinceLastLook().full())
            .as(event)
            .isLessThanOrEqualTo(event.matches("alloc|live") ? 1 : 0);
      }
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK17, Parallel", "JDK25, Serial"})
  void garbageInEdenIsNoReasonToRefuse(Jdk jdk, String collector) {
    try (Child host = AgentJar.ready(host(jdk, collector, "-Dfree=30", "-Dgarbage=8"));
        Child dump = AgentJar.commandLine("dump", host.process().pid(), "-t", "main").start()) {
      assertThat(dump.awaitSuccess()).contains("FullHeap.main");
      assertThat(dump.err()).doesNotContain("from outside");
    }
  }

  @Test
  void continuousModeLeavesTheRestOfAFullHeapAlone() throws Exception {
    String agent = AgentJar.flag("command-socket,start-delay=0s,continuous.enabled");
    try (Child host = host(Jdk.JDK17, "Z", agent, "-Xmx512m", "-Dwait=true", "-Dfree=14").start()) {
      fillOnceLoaded(host);
      log.sinceLastLook();

      host.awaitOutput("needs \\d+ MB of free heap");
      Thread.sleep(1_500);
      assertThat(log.sinceLastLook().stalls()).isZero();
    }
  }

  private Command host(Jdk jdk, String collector, Object... flags) {
    return jdk.java("-Xms192m", "-Xmx192m", "-XX:+ExitOnOutOfMemoryError")
        .with("-XX:SurvivorRatio=2")
        .with("-XX:+Use" + collector + "GC", log.flag())
        .with(flags)
        .with("-cp", AgentJar.testClasses(), FullHeap.class.getName());
  }

  private static void fillOnceLoaded(Child host) throws Exception {
    Jmx.await("the agent listens", () -> listens(host));
    host.process().getOutputStream().write('\n');
    host.process().getOutputStream().flush();
    host.awaitOutput("ready");
  }

  private static boolean listens(Child host) {
    String threads = "cat /proc/" + host.process().pid() + "/task/*/comm; true";
    return Command.of("bash", "-c", threads).run().contains("stackweave-comm");
  }
}
