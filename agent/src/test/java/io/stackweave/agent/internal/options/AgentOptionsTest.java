package io.stackweave.agent.internal.options;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Settings;
import io.stackweave.testing.Promises;
import java.io.IOException;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentOptionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "output-dir=/a b,start-delay=0s",
        " OUTPUT_DIR = /a b , Start-Delay=0s ,\r\n",
        ",,stackweave.output-dir='/a b',startDelay=\"0s\""
      })
  void readsOptionsAsPeopleTypeThem(String text) {
    AgentOptions options = AgentOptions.parse(text);
    Settings settings = Settings.empty().with(options.values());
    assertThat(options.problems()).isEmpty();
    assertThat(settings.text("output-dir")).hasValue("/a b");
    assertThat(settings.text("start-delay")).hasValue("0s");
  }

  @Test
  void aValueMayHoldCommas() {
    assertThat(AgentOptions.parse("symbols.path=/a,/b,lib,command-socket,output-dir='x,y=z'"))
        .extracting(AgentOptions::values)
        .isEqualTo(
            Map.of("symbols.path", "/a,/b,lib", "command-socket", "true", "output-dir", "x,y=z"));
  }

  @Test
  void aMisspeltFlagIsNotTakenForPartOfAValue() {
    AgentOptions options = AgentOptions.parse("output-dir=/a,comand-socket");
    assertThat(options.values()).containsEntry("output-dir", "/a");
    assertThat(options.problems())
        .containsExactly("unknown option \"comand-socket\"; did you mean command-socket?");
    assertThat(AgentOptions.parse("output-dir=/a,stall").problems())
        .containsExactly("unknown option \"stall\"; did you mean stall.threshold?");
  }

  @Test
  void problemsNameTheCureAndNeverShowAValue() {
    assertThat(AgentOptions.parse("password=secret,output-dir='secret").problems())
        .satisfiesExactly(
            problem -> assertThat(problem).contains("\"password\"; allowed: ", "start-delay"),
            problem -> assertThat(problem).contains("output-dir lacks its closing quote"))
        .noneMatch(problem -> problem.contains("secret"));
    assertThat(AgentOptions.parse("x".repeat(20_000)).problems())
        .containsExactly("the options have 20000 characters; allowed: up to 16384");
  }

  @Test
  void nothingIsLeftOutInSilence() {
    String[] pieces = {",", "=", "'", "\"", " ", "\n", "output-dir", "x", "\0", "stackweave."};
    Random random = new Random(7);
    for (int round = 0; round < 2_000; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(8, 0, pieces.length).forEach(piece -> text.append(pieces[piece]));
      AgentOptions options = AgentOptions.parse(text.toString());
      if (options.problems().isEmpty()) {
        assertThat(options.values().keySet()).isSubsetOf("output-dir");
        assertThat(options.values().isEmpty()).isEqualTo(text.toString().matches("[,\\s]*"));
      }
    }
  }

  @Test
  void knowsTheSettingsInTheManualAndNoOthers() throws IOException {
    assertThat(Promises.settingsExcept("Spring Boot only"))
        .containsExactlyInAnyOrderElementsOf(SettingNames.ALL);
  }

  @Test
  void everyReleasedSettingIsStillKnown() throws Exception {
    assertThat(Promises.released("setting")).isNotEmpty().allMatch(SettingNames::isKnown);
  }
}
