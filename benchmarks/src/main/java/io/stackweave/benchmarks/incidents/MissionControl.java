package io.stackweave.benchmarks.incidents;

import static java.util.Map.entry;

import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.incidents.Incident;
import io.stackweave.testing.incidents.Stage;
import io.stackweave.testing.incidents.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Mission Control's rules, on a JFR recording with the settings {@code profile}. It is judged
 * generously: any rule that may stand for the kind will do, at any place, as mere information, and
 * without naming the method. Only a warning counts against it on a healthy JVM.
 */
final class MissionControl {
  private static final Pattern RESULT =
      Pattern.compile(
          "<id>([^<]+)</id>\\s*<name>[^<]*</name>\\s*<severity>(Information|Warning)</severity>");

  /** By kind, the rules' ids. A kind that is absent has no rule that comes near. */
  private static final Map<String, String> RULES =
      Map.ofEntries(
          entry("hot-code", "MethodProfiling HighJvmCpu"),
          entry("exception-storm", "Exceptions Errors"),
          entry("code-cache-full", "CodeCache"),
          entry("cpu-starved", "CompareCpu ManyRunningProcesses ContextSwitch"),
          entry(
              "gc-pressure",
              "HighGc GcPauseRatio GcStall FullGc LongGcPause ApplicationHalts Allocations.class"
                  + " Allocations.thread"),
          entry("heap-leak", "IncreasingLiveSet HeapContent"),
          entry("heap-full", "HighGc GcPauseRatio FullGc GcFreedRatio GcStall HeapContent"),
          entry("class-leak", "ClassLeak ClassLoading IncreasingMetaSpaceLiveSet MetaspaceOom"),
          entry("native-leak", "LowOnPhysicalMemory"),
          entry("allocator-retention", "LowOnPhysicalMemory"),
          entry("memory-limit", "LowOnPhysicalMemory"),
          entry("lock-contention", "JavaBlocking"),
          entry("pool-exhausted", "JavaBlocking"),
          entry("slow-downstream", "SocketRead SocketWrite"),
          entry("blocked-event-loop", "SocketRead SocketWrite JavaBlocking"),
          entry("stuck-threads", "JavaBlocking SocketRead"),
          entry("deadlock", "JavaBlocking"),
          entry("safepoint-stall", "VMOperations ApplicationHalts LongGcPause"));

  private MissionControl() {}

  /**
   * Records a staged incident for so long. The recording and the report stay beside {@code base}.
   */
  static Verdict judge(Incident incident, Stage stage, Jdk jdk, Duration length, Path base)
      throws IOException, InterruptedException {
    if (!stage.jvm().process().isAlive()) {
      // A recording that had been running would end with the error, which its rule reports.
      boolean crash = incident.troubles().stream().anyMatch(one -> one.kind().equals("crash"));
      return new Verdict(crash, crash ? 1 : 0, "no JVM to record", "");
    }
    Path recording = Path.of(base + ".jfr");
    Files.deleteIfExists(recording);
    Command.of(jdk.tool("jcmd"), stage.target(), "JFR.start", "name=peer", "settings=profile")
        .run();
    Thread.sleep(length.toMillis());
    Command.of(jdk.tool("jcmd"), stage.target(), "JFR.stop", "name=peer", "filename=" + recording)
        .run();
    stage.close();
    String report =
        Jdk.JDK17
            .java("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("peer.classpath"))
            .with(
                "org.openjdk.jmc.flightrecorder.rules.report.JfrRulesReport",
                "-format",
                "xml",
                "-min",
                "ok",
                recording)
            .run();
    Files.writeString(Path.of(base + ".xml"), report);
    if (!report.contains("<severity>")) {
      throw new IOException("Mission Control's rules gave no result; see " + base + ".xml");
    }
    return judge(incident, report);
  }

  private static Verdict judge(Incident incident, String report) {
    Set<String> mapped =
        RULES.values().stream()
            .flatMap(ids -> Stream.of(ids.split(" ")))
            .collect(Collectors.toSet());
    List<String> raised =
        RESULT
            .matcher(report)
            .results()
            .filter(rule -> !incident.isHealthy() || rule.group(2).equals("Warning"))
            .map(rule -> rule.group(1))
            .filter(mapped::contains)
            .toList();
    long found =
        incident.troubles().stream()
            .filter(
                one ->
                    Stream.of(RULES.getOrDefault(one.kind(), "").split(" "))
                        .anyMatch(raised::contains))
            .count();
    return new Verdict(
        incident.isHealthy() ? raised.isEmpty() : found > 0,
        found,
        raised.isEmpty() ? "nothing" : String.join(", ", raised),
        "");
  }
}
