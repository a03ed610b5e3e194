package io.stackweave.agent.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Browser;
import io.stackweave.testing.BrowserKind;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.incidents.Incident;
import io.stackweave.testing.incidents.Incidents;
import io.stackweave.testing.incidents.Stage;
import io.stackweave.testing.incidents.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A few of the staged incidents, through the command. scripts/incidents scores them all. */
class DiagnoseIT {
  @TempDir Path folder;

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"refunds", "baskets", "idle-consumers", "journal"})
  void namesTheCause(String name) throws Exception {
    Incident incident = Incidents.named(name);
    try (Stage stage = Stage.of(incident, Jdk.JDK17, folder)) {
      String json = stackweave("diagnose", stage.target(), "-f", "json").run();
      assertThat(Verdict.of(incident, json).right()).as(json).isTrue();
    }
  }

  @Tag("slow")
  @Test
  void readsAStoppedJvmAndWhatWasSavedOfIt() throws Exception {
    try (Stage stage = Stage.of(Incidents.named("accounts"), Jdk.JDK17, folder)) {
      Path page = folder.resolve("report.html");
      Path dump = folder.resolve("jstack.txt");
      Files.writeString(dump, Command.of(Jdk.JDK17.tool("jstack"), "-l", stage.target()).run());
      stackweave("diagnose", stage.target(), "--outside", "-d", "2s", "-o", page).run();
      Command.of("bash", "-c", "kill -STOP " + stage.target()).run();
      assertThat(stackweave("diagnose", stage.target()).run())
          .containsSubsequence("There is a deadlock", "The JVM is stopped", "kill -CONT");

      assertThat(stackweave("diagnose", dump).run())
          .startsWith("There is a deadlock of 2 threads")
          .contains("Accounts.transfer", "Not looked at: CPU");
      for (BrowserKind kind : BrowserKind.values()) {
        linksToItsEvidence(page, kind);
      }
    }
  }

  @Test
  void refusesWhatItCannotDoBeforeItLooks() {
    assertThat(refusal("1", "-f", "pprof")).contains("allowed: text, json, html");
    assertThat(refusal("1", "-d", "1s")).contains("allowed: 2s to 30m");
    assertThat(refusal(folder, "-d", "5s")).contains("leave out --duration");
  }

  private void linksToItsEvidence(Path page, BrowserKind kind) throws IOException {
    try (Browser browser = Browser.start(kind, Files.createTempDirectory(folder, "browser"))) {
      browser.open(page);
      assertThat(browser.text(".finding.critical h2")).startsWith("There is a deadlock");
      browser.inTabOf(
          ".finding a",
          () -> {
            browser.await("document.body?.dataset.ready");
            assertThat(browser.text("#groups")).contains("Accounts.transfer");
          });
      browser.inTabOf(
          "#captures li:nth-child(3) a",
          () -> {
            browser.await("document.body?.dataset.ready");
            // A control changes the address, which a browser may refuse for a page with no file.
            browser.type("#search", "transfer");
            browser.await("location.hash.includes('q=transfer')");
          });
      assertThat(browser.console()).isEmpty();
    }
  }

  private String refusal(Object... arguments) {
    try (Child command = stackweave("diagnose").with(arguments).start()) {
      assertThat(command.awaitExit()).isEqualTo(2);
      return command.err();
    }
  }

  private static Command stackweave(Object... arguments) {
    return Jdk.JDK17.java("-jar", AgentJar.path()).with(arguments);
  }
}
