package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.agent.hosts.Doomed;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A JVM is killed, its successor crashes in JNI, and the command line tells what each was doing.
 */
@Timeout(600)
class HistoryIT {
  @TempDir Path folder;

  @Test
  void theLastMinutesOutliveAKillAndACrash() throws Exception {
    long killed;
    try (Child host = start(Jdk.JDK17)) {
      killed = host.process().pid();
      awaitPeriodWith(host, "Doomed.early");
      assertThat(run("profile", killed, "--last", "2m", "-t", "main", "-f", "collapsed threads"))
          .contains("Doomed.early")
          .doesNotContain("Compiler");
      host.process().destroyForcibly().waitFor();
    }
    assertWhole(killed, "Doomed.early");

    long crashed;
    try (Child host = start(Jdk.JDK25)) {
      crashed = host.process().pid();
      nudge(host);
      awaitPeriodWith(host, "Doomed.late");
      nudge(host);
      assertThat(host.awaitExit()).isNotZero();
      assertThat(host.out()).contains("SIGSEGV", "Doomed_crash");
    }
    assertWhole(crashed, "Doomed.late");

    Files.write(
        periods(crashed).get(0).resolveSibling("20000101-000000.000-cpu.otf2.zip"), new byte[9]);
    try (Child convert = AgentJar.commandLine("convert", history(), page()).start()) {
      convert.awaitSuccess();
      assertThat(convert.err())
          .containsPattern(
              "(?s)Reading the run \\S*-" + crashed + "-.*Other runs.*-" + killed + "-")
          .contains("Leaving out the damaged");
    }
    assertThat(page()).content().contains("Doomed.late");
    assertThat(
            run(
                "diff",
                history(),
                history(),
                "--run",
                "previous,latest",
                "--last",
                "1m",
                "--total",
                "-n",
                99))
        .contains("Doomed.early", "Doomed.late");
    try (Child convert = AgentJar.commandLine("convert", page(), "-", "--last", "2m").start()) {
      assertThat(convert.awaitExit()).isNotZero();
      assertThat(convert.err()).contains("are for a history folder");
    }
  }

  /** The joined profile has every sample of every period, and ends with the last. */
  private void assertWhole(long pid, String method) throws IOException {
    Path joined = folder.resolve(pid + ".otf2.zip");
    run("convert", history(), joined, "--run", pid);
    Capture all = Otf2Archive.readCapture(joined);
    long count = 0;
    Instant end = Instant.MIN;
    for (Path file : periods(pid)) {
      Capture period = Otf2Archive.readCapture(file);
      count += period.count();
      end = period.start().plus(period.duration());
    }

    assertThat(all.count()).isEqualTo(count);
    assertThat(Duration.between(all.start().plus(all.duration()), end)).isZero();
    assertThat(all.render("collapsed")).contains(method);
  }

  private Child start(Jdk jdk) {
    return AgentJar.ready(
        AgentJar.host(
                jdk,
                Doomed.class,
                AgentJar.flag("continuous.period=500ms,continuous.history-dir=" + history()),
                "-XX:TieredStopAtLevel=1",
                "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=" + folder.resolve("crash.log"))
            .with(NativeLibraries.build("history/crash.c", "libcrash.so")));
  }

  private void awaitPeriodWith(Child host, String method) throws Exception {
    while (true) {
      List<Path> periods = periods(host.process().pid());
      if (periods.size() > 2
          && Otf2Archive.readCapture(periods.get(periods.size() - 1))
              .render("collapsed")
              .contains(method)) {
        return;
      }
      assertThat(host.process().isAlive()).as(host.err()).isTrue();
      Thread.sleep(200);
    }
  }

  /** By names alone, since a draft may be gone before it can be looked at. */
  private List<Path> periods(long pid) {
    return list(history())
        .filter(run -> run.getFileName().toString().matches("\\d+-\\d+-" + pid + "-.*"))
        .flatMap(HistoryIT::list)
        .filter(file -> file.toString().endsWith(".zip"))
        .sorted()
        .toList();
  }

  private static Stream<Path> list(Path folder) {
    String[] names = folder.toFile().list();
    return names == null ? Stream.of() : Stream.of(names).map(folder::resolve);
  }

  private static void nudge(Child host) throws IOException {
    host.process().getOutputStream().write(1);
    host.process().getOutputStream().flush();
  }

  private static String run(Object... arguments) {
    return AgentJar.commandLine(arguments).run();
  }

  private Path history() {
    return folder.resolve("history");
  }

  private Path page() {
    return folder.resolve("out.html");
  }
}
