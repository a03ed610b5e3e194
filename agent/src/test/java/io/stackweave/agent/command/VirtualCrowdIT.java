package io.stackweave.agent.command;

import static io.stackweave.agent.command.PlainHost.launcher;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Virtual threads that are read by address, while their objects move. */
@Tag("slow")
class VirtualCrowdIT {
  @ParameterizedTest
  @CsvSource({"JDK21, Parallel", "JDK25, G1", "JDK25, Z", "JDK25, Shenandoah"})
  void eachIsCountedOnceUnderItsStack(Jdk jdk, String collector) {
    try (Child host = start(jdk, "-XX:+Use" + collector + "GC")) {
      long pid = host.process().pid();

      assertCounts(launcher("dump", pid, "-f", "collapsed"));
      assertCounts(launcher("dump", pid, "-f", "collapsed", "--outside"));
    }
  }

  @Test
  void aCoreFileHasThemWithTheirLock(@TempDir Path folder) {
    Path gcore = Oracles.program("gcore");
    try (Child host = start(Jdk.JDK25, "-XX:+UseSerialGC", "-Dpause=3600000")) {
      long pid = host.process().pid();
      Command.of(gcore, "-o", folder.resolve("core"), pid).run();
      Path core = folder.resolve("core." + pid);

      assertCounts(launcher("dump", core, "-f", "collapsed"));
      assertThat(launcher("dump", core).run())
          .contains("\"holder\" holds up 1500 threads")
          .containsPattern("# waits: lock \\S+ReentrantLock\\S+, held by \"holder\"");
    }
  }

  private static void assertCounts(Command dump) {
    String stacks = dump.run();
    assertThat(count(stacks, "Crowd.idle;")).as(stacks).isEqualTo(1_501);
    assertThat(count(stacks, "Crowd.queue;")).as(stacks).isEqualTo(1_500);
  }

  private static long count(String stacks, String frame) {
    return stacks
        .lines()
        .filter(line -> line.contains(frame))
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private static Child start(Jdk jdk, Object... flags) {
    Path source = AgentJar.path().resolveSibling("test-classes/hosts/Crowd.java");
    return AgentJar.ready(jdk.java("-Xmx96m").with(flags).with(source));
  }
}
