package io.stackweave.agent.waits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each kind of executor, with tasks that stay in its queue. */
class QueuesIT {
  private static final String PACKAGE = Backlogs.class.getPackageName() + ".";
  private static final String TIMER = "8 tasks queued in \"timer-*\": 8 Backlogs.price";
  private static final List<String> DUMPED =
      List.of(
          "1,000,000 tasks queued in \"million-*\": 1,000,000 Backlogs.price",
          "1,500 tasks queued in \"netty-*\": 1,500 Backlogs.price",
          "1,500 tasks queued in \"tomcat-*\": 1,500 Backlogs.price",
          "65 tasks queued in \"linked-*\": 30 Backlogs$Report.call, 20 Backlogs.price,"
              + " 10 Backlogs.tax, and others",
          "11 tasks queued in \"forked-*\": 9 Backlogs$Split.compute, 2 Backlogs$Report.call",
          TIMER,
          "7 tasks queued in \"array-*\": 7 Backlogs$Post.mail",
          "6 tasks queued in \"priority-*\": 6 Backlogs$Post.mail",
          "4 tasks queued in \"transfer-*\": 4 Backlogs.price",
          "3 tasks queued in \"deque-*\": 3 Backlogs.tax");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void aDumpAndAProfileHaveEachQueueApartFromTheThreads(Jdk jdk) throws IOException {
    try (Child child = start(jdk)) {
      long pid = child.process().pid();
      assertThat(queuesIn(Cli.of("dump", pid).run())).containsExactlyInAnyOrderElementsOf(DUMPED);
      Path file = folder.resolve("wall.json");
      Cli.of("profile", pid, "-e", "wall", "-d", "500ms", "-i", "10ms", "-o", file).run();
      assertProfile(file);
    }
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:+UseZGC",
    "JDK17, -XX:-UseCompressedOops",
    "JDK21, -XX:+UseShenandoahGC",
    "JDK25, -XX:+UseZGC",
    "JDK25, -XX:+UseCompactObjectHeaders"
  })
  void alsoFromOutsideAndWithOtherHeaps(Jdk jdk, String flag) throws IOException {
    try (Child child = start(jdk, flag)) {
      long pid = child.process().pid();
      Path dump = folder.resolve("dump.otf2");
      Cli.of("dump", pid, "--outside", "-o", dump).run();
      assertThat(queuesIn(Cli.report(dump))).containsExactlyInAnyOrderElementsOf(DUMPED);
      Path file = folder.resolve("wall.json");
      Cli.of("profile", pid, "--outside", "-e", "wall", "-d", "2s", "-o", file).run();
      assertProfile(file);
      Map<String, Long> stacks = Cli.collapsed(file, "");
      // Each of the ten pools' workers is stuck for as long as its tasks wait.
      assertThat(Cli.sum(stacks, "[queued in array-*]") / 7.0)
          .isCloseTo(Cli.sum(stacks, "lambda$block") / 10.0, within(5.0));
    }
  }

  @Tag("matrix")
  @Test
  void aCoreFileHasAllButTheScheduledTasks() {
    Path gcore = Oracles.program("gcore");
    try (Child child =
        start(Jdk.JDK17, "-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=16m")) {
      long pid = child.process().pid();
      Command.of(gcore, "-o", folder.resolve("core"), pid).run();
      String dump = Cli.of("dump", folder.resolve("core." + pid)).run();
      assertThat(queuesIn(dump))
          .containsExactlyInAnyOrderElementsOf(
              DUMPED.stream().filter(line -> !line.equals(TIMER)).toList());
      assertThat(dump).contains("Scheduled tasks are left out");
    }
  }

  private static void assertProfile(Path file) throws IOException {
    Map<String, Long> stacks = Cli.collapsed(file, "");
    long queued = Cli.sum(stacks, "[queued in ");
    long intervals = Cli.sum(stacks, "[queued in array-*];" + PACKAGE + "Backlogs$Post.mail") / 7;
    assertThat(intervals).isPositive();
    assertThat(Cli.sum(stacks, "[queued in million-*]")).isEqualTo(1_000_000 * intervals);
    assertThat(Cli.sum(stacks, "[queued in timer-*]")).isEqualTo(8 * intervals);
    assertThat(Cli.sum(stacks, "[queued in later")).isZero();

    JsonObject json = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    assertThat(json.get("queuedCount").getAsLong()).isEqualTo(queued);
    assertThat(json.get("count").getAsLong()).isEqualTo(Cli.sum(stacks, "") - queued);
  }

  private static List<String> queuesIn(String dump) {
    return Pattern.compile("(?m)^# (.* queued in .*)$")
        .matcher(dump.replace(PACKAGE, "").replace(", which has 1 thread", ""))
        .results()
        .map(line -> line.group(1).replaceAll(" \\(Backlogs.java:\\d+\\)", ""))
        .toList();
  }

  private static Child start(Jdk jdk, Object... flags) {
    Path libraries = Path.of("../test-service/target/lib/*").toAbsolutePath();
    Child child =
        jdk.java("-Xmx128m")
            .with(flags)
            .with("-cp", Cli.classPath("test-classes") + ":" + libraries)
            .with(Backlogs.class.getName(), "netty", "tomcat")
            .start();
    child.awaitOutput("ready");
    return child;
  }
}
