package io.stackweave.agent.diagnosis;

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

/** What a JVM with a contended lock has left behind, read after it was killed. */
@Tag("slow")
class SavedEvidenceIT {
  private static final String QUEUE = "Threads queue for a lock";

  @Test
  void eachFileTellsWhatItHas(@TempDir Path folder) {
    Path history = folder.resolve("history");
    Path recording = folder.resolve("flight.jfr");
    Path heap = folder.resolve("heap.hprof");
    Command example =
        Jdk.JDK17.java(
            "-XX:StartFlightRecording=settings=profile",
            "-javaagent:"
                + AgentJar.path()
                + "=start-delay=0s,continuous.period=1s,"
                + "continuous.wall-interval=50ms,continuous.history-dir="
                + history,
            Oracles.projectRoot().resolve("examples/troubles/SlowRequests.java"));
    try (Child jvm = example.start()) {
      jvm.awaitOutput("(?s)(A checkout takes.*){3}");
      Command jcmd = Command.of(Jdk.JDK17.tool("jcmd"), jvm.process().pid());
      jcmd.with("JFR.dump", "filename=" + recording).run();
      Command.of(Jdk.JDK17.tool("jcmd"), jvm.process().pid(), "GC.heap_dump", heap).run();
      jvm.process().destroyForcibly();
    }

    assertThat(diagnose(history, "--last", "3s")).contains(QUEUE, "Prices.inEuros", "code cache (");
    assertThat(diagnose(recording))
        .startsWith(QUEUE)
        .contains("Prices.inEuros")
        .containsPattern("(?s)Not looked at:.*long\\s+waits");
    assertThat(diagnose(heap)).contains("Of this heap, ", "Not looked at: CPU");
  }

  private static String diagnose(Object... arguments) {
    return Jdk.JDK17.java("-jar", AgentJar.path(), "diagnose").with(arguments).run();
  }
}
