package io.stackweave.agent.command;

import static io.stackweave.agent.command.PlainHost.launcher;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.Jmx;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A command loads the probe and nothing else, and whatever becomes of it, the JVM is let go. */
@Tag("slow")
class ProbeOnlyIT {
  /** {@code -Dkills=200} is the long run. */
  private static final int KILLS = Integer.getInteger("kills", 6);

  @ParameterizedTest
  @CsvSource({
    "JDK8, cpu wall lock native-alloc native-live",
    "JDK11, alloc",
    "JDK25, cpu wall lock alloc live native-alloc native-live"
  })
  void everyEventWorksAndNoClassIsLoaded(Jdk jdk, String events) throws Exception {
    try (Child host = AgentJar.ready(PlainHost.on(jdk, "-verbose:class", "-Xmx128m"))) {
      long pid = host.process().pid();
      String before = host.out();

      assertThat(launcher("dump", pid).run())
          .containsPattern("\"worker\" #\\d+ daemon")
          .contains("at Plain.hold(Plain.java:", "- waiting to lock", "JavaMain");
      for (String event : events.split(" ", -1)) {
        try (Child profile =
            launcher("profile", pid, "-e", event, "-d", "1s", "-f", "collapsed")
                .with("-i", event.matches(".*(alloc|live)") ? "32KB" : "10ms")
                .start()) {
          assertThat(profile.awaitSuccess())
              .as(event)
              .containsPattern(
                  ";java.lang.Thread.run;.*;Plain." + (event.equals("lock") ? "hold" : "work"));
          assertThat(profile.err()).doesNotContain("outside");
          assertThat(PlainHost.files(pid, profile.process().pid())).isEmpty();
        }
      }

      assertThat(host.out()).isEqualTo(before);
      awaitNoTrace(pid);
    }
  }

  @Test
  void aNameStandsForTheOneJvmThatHasIt() {
    try (Child host = AgentJar.ready(PlainHost.on(Jdk.JDK17))) {
      String pid = Long.toString(host.process().pid());
      assertThat(launcher("dump", "plain", "-t", "main").run()).contains("of process " + pid);

      try (Child second = AgentJar.ready(PlainHost.on(Jdk.JDK17, "-XX:-UsePerfData"));
          Child dump = launcher("profile", "Plain").start()) {
        assertThat(dump.awaitExit()).isEqualTo(2);
        assertThat(dump.err()).contains("several JVMs", pid, "" + second.process().pid());
      }
    }
  }

  @Test
  void javaEightHasNoSamplerOfItsHeapAndSaysSo() {
    try (Child host = AgentJar.ready(PlainHost.on(Jdk.JDK8));
        Child profile = launcher("profile", host.process().pid(), "-e", "alloc").start()) {
      assertThat(profile.awaitExit()).isEqualTo(1);
      assertThat(profile.err()).contains("JDK 11");
    }
  }

  @Test
  void aCommandThatIsKilledOrStoppedLeavesNothingRunning() throws Exception {
    Random random = new Random(29);
    List<String> events = List.of("cpu", "wall", "lock", "alloc", "live", "native-live");
    try (Child host = AgentJar.ready(PlainHost.on(Jdk.JDK17, "-Xmx1g"))) {
      long pid = host.process().pid();
      for (int round = 0; round < KILLS; round++) {
        String event = events.get(round % events.size());
        try (Child profile = launcher("profile", pid, "-e", event, "-d", "1h").start()) {
          // Half are hit while they attach, and half while they sample.
          boolean stops = round % 25 == 5;
          if (stops || random.nextBoolean()) {
            profile.awaitOutput("Ctrl-C");
            assertThat(PlainHost.traces(pid)).anyMatch(trace -> trace.endsWith("libjvm.so"));
          }
          Thread.sleep(random.nextInt(600));
          signal(profile, stops ? "STOP" : "KILL");
          if (!stops) {
            profile.awaitExit();
          }
          awaitNoTrace(pid);
          if (stops) {
            signal(profile, "CONT");
            assertThat(profile.awaitSuccess()).contains("this command stood still");
          }
        }
      }
      assertThat(launcher("profile", pid, "-d", "500ms", "-f", "collapsed").run())
          .contains("Plain.work");
      assertThat(host.out() + host.err()).isEqualTo("ready\n");
    }
  }

  @Test
  void aProfileOfAJvmThatIsKilledKeepsTheTimeOfItsSleepers() throws Exception {
    try (Child host = AgentJar.ready(PlainHost.on(Jdk.JDK17));
        Child profile =
            launcher("profile", host.process().pid(), "-e", "wall", "-i", "10ms", "-d", "1h")
                .with("-t", "main", "-f", "collapsed")
                .start()) {
      profile.awaitOutput("Ctrl-C");
      Thread.sleep(2_000);
      host.process().destroyForcibly();

      String main = profile.awaitSuccess().lines().findFirst().orElseThrow();
      assertThat(profile.err()).doesNotContain("Exception");
      assertThat(main).contains("Plain.main;");
      assertThat(Integer.parseInt(main.substring(main.lastIndexOf(' ') + 1))).isGreaterThan(100);
    }
  }

  private static void awaitNoTrace(long pid) throws Exception {
    Jmx.await("the probe has let go", () -> PlainHost.traces(pid).isEmpty());
  }

  private static void signal(Child child, String name) {
    Command.of("bash", "-c", "kill -" + name + " " + child.process().pid()).run();
  }
}
