package io.stackweave.examples.leaks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;

/** The commands of the guides, on a JVM that was started with no flag for them. */
@Tag("slow")
class LeaksIT {
  private static final Path AGENT =
      Oracles.projectRoot().resolve("agent/target/stackweave-agent.jar");

  @ParameterizedTest
  @LongTermJdks
  void theLineThatLeaksIsOnTop(Jdk jdk) throws IOException {
    // The JVM maps tables for a heap that grows, which a capture this short would show first.
    try (Child leaks =
        jdk.java("-Xms256m", "-Xmx256m", "-jar", "target/stackweave-example-leaks.jar").start()) {
      String pid = leaks.awaitOutput("as process (\\d+)").group(1);

      assertThat(firstLine(jdk, pid, "-e", "native-live", "-i", "64KB", "-d", "3s"))
          .contains("Exports.preview " + place("Exports.java", "return new ZstdCompressCtx()"));
      assertThat(firstLine(jdk, pid, "-e", "live", "-i", "64KB", "-d", "2s", "--gc"))
          .contains("Sessions.open " + place("Sessions.java", "new byte["));
    }
  }

  private static String firstLine(Jdk jdk, String pid, Object... options) {
    String report = jdk.java("-jar", AGENT, "profile", pid).with(options).run();
    return report
        .lines()
        .dropWhile(line -> !line.startsWith("By calling line"))
        .skip(1)
        .findFirst()
        .orElse(report);
  }

  private static String place(String file, String code) throws IOException {
    List<String> lines =
        Files.readAllLines(Path.of("src/main/java/io/stackweave/examples/leaks", file));
    long before = lines.stream().takeWhile(line -> !line.contains(code)).count();
    return "(" + file + ":" + (before + 1) + ")";
  }
}
