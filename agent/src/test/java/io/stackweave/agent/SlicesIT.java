package io.stackweave.agent;

import static io.stackweave.agent.AgentJar.commandLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The slice flags and the comparison page, from the packaged jar. */
class SlicesIT {
  @TempDir Path folder;

  @Test
  void aLiveProfileAndItsArchiveSliceAndCompare() throws IOException {
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class))) {
      long pid = host.process().pid();
      run(
          "profile",
          pid,
          "-e",
          "wall",
          "-i",
          "10ms",
          "-d",
          "4s",
          "-t",
          "worker",
          "-o",
          "all.otf2.zip");
      run(
          "profile",
          pid,
          "-e",
          "wall",
          "-d",
          "1s",
          "--from",
          "500ms",
          "--thread",
          "Reference Handler",
          "-o",
          "part.json");
      try (Child late = commandLine("profile", pid, "-d", "1h", "--from", "2h").start()) {
        assertThat(late.awaitExit()).isEqualTo(2);
        assertThat(late.err()).contains("the capture is only 3600 s long");
      }
    }
    assertThat(folder.resolve("part.json"))
        .content()
        .contains("Only the part from 0.5 s to ")
        .doesNotContain("\"name\":\"main\"");

    long all = sum(run("convert", "all.otf2.zip", "-", "-f", "collapsed"));
    run("convert", "all.otf2.zip", "second.jfr", "--from", "2s", "--to", "3s");
    assertThat(all).isGreaterThanOrEqualTo(395);
    assertThat(sum(run("convert", "second.jfr", "-", "-f", "collapsed"))).isBetween(95L, 105L);

    run("convert", "all.otf2.zip", "x.speedscope.json");
    assertThat(folder.resolve("x.speedscope.json"))
        .content()
        .contains(
            "file-format-schema", "Only threads whose names match \\\"worker\\\" were sampled.");

    run("diff", "part.json", "all.otf2.zip", "--after", "from=1s", "--idle", "-o", "d.html");
    assertThat(folder.resolve("d.html"))
        .content()
        .contains("before and after", "Only the part from 1 s");
  }

  @Test
  void collapsedFilesAreComparedInShares() throws IOException {
    Files.writeString(folder.resolve("a"), "main;parse 100\nmain;write 300\n");
    Files.writeString(folder.resolve("b"), "main;parse 600\r\nmain;write 200\r\n");

    assertThat(run("diff", "a", "b"))
        .contains("Percent of each profile", "+50.0      25.0      75.0  parse");
  }

  private String run(Object... arguments) {
    return commandLine(arguments).in(folder).run();
  }

  private static long sum(String collapsed) {
    return collapsed
        .lines()
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
