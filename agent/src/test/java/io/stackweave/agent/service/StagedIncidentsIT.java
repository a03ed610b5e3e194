package io.stackweave.agent.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.Jmx;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.incidents.Incident;
import io.stackweave.testing.incidents.Incidents;
import io.stackweave.testing.incidents.Stage;
import io.stackweave.testing.incidents.Verdict;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stage and the judge that scripts/incidents scores with. */
class StagedIncidentsIT {
  private static final Incident DEADLOCK = Incidents.named("accounts");

  @Test
  void aStageHasItsTroubleAndLeavesNothingRunning(@TempDir Path folder) throws Exception {
    Process jvm;
    try (Stage stage = Stage.of(DEADLOCK.after(0), Jdk.JDK17, folder)) {
      jvm = stage.jvm().process();
      Command dump =
          Command.of(AgentJar.path().resolveSibling("stackweave"), "dump", stage.target());
      Jmx.await("the accounts are deadlocked", () -> dump.run().contains("DEADLOCK"));
      assertThat(dump.run()).contains("at shop.sales.Accounts.transfer(");
    }
    assertThat(jvm.isAlive()).isFalse();
  }

  @Test
  void aDumpTellsWhichThreadsShareAnExecutor(@TempDir Path folder) throws Exception {
    try (Stage stage = Stage.of(Incidents.named("filling-pool").after(0), Jdk.JDK17, folder)) {
      Command dump =
          Command.of(
              AgentJar.path().resolveSibling("stackweave"), "dump", stage.target(), "-f", "json");
      Pattern oneOfThree = Pattern.compile("\"executors\": ?\"\\d+( \\d+){2,}\"");
      Jmx.await("the pool has three threads", () -> oneOfThree.matcher(dump.run()).find());
      assertThat(dump.run()).containsPattern(oneOfThree);
    }
  }

  @Test
  void onlyAFirstFindingOfTheRightKindAndPlaceSolvesAnIncident() {
    String right = finding("deadlock", "critical", "shop.sales.Accounts.transfer");
    String symptom = finding("stuck-threads", "warning", "shop.sales.Accounts.transfer");

    assertThat(judge(DEADLOCK, right, symptom)).returns(true, Verdict::right);
    assertThat(judge(DEADLOCK, symptom, right))
        .returns(false, Verdict::right)
        .returns(1L, Verdict::found);
    assertThat(judge(DEADLOCK, right.replace("transfer", "transferAll")).right()).isFalse();
    assertThat(judge(DEADLOCK, right.replace("critical", "note")).right()).isFalse();
    assertThat(judge(DEADLOCK).right()).isFalse();
  }

  @Test
  void aHealthyJvmMayGetOnlyNotes() {
    Incident healthy = Incidents.named("batch-job");
    String note = finding("hot-code", "note", "shop.front.Nightly.run");

    assertThat(judge(healthy).right()).isTrue();
    assertThat(judge(healthy, note).right()).isTrue();
    assertThat(judge(healthy, note, note.replace("note", "warning")).right()).isFalse();
  }

  private static Verdict judge(Incident incident, String... findings) {
    return Verdict.of(incident, "{\"findings\": [" + String.join(",", findings) + "]}");
  }

  private static String finding(String kind, String severity, String where) {
    return "{\"kind\": \"%s\", \"severity\": \"%s\", \"summary\": \"\", \"where\": [\"%s\"]}"
        .formatted(kind, severity, where);
  }
}
