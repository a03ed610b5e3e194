package io.stackweave.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.RepeatedTest;

class ToolboxTest {
  /** The second run shows that one test's request does not serve the next. */
  @RepeatedTest(2)
  void aProgramIsHiddenUntilTheTestAsksForIt() {
    Command search = Command.of("sh", "-c", "command -v tac || echo hidden");
    assertThat(search.run()).isEqualTo("hidden\n");
    assertThatThrownBy(() -> Command.of("tac", "--version").run())
        .hasMessageContaining("ask for it");

    Oracles.program("tac");
    assertThat(Command.of("sh", "-c", "printf 'a\\nb\\n' | tac").run()).isEqualTo("b\na\n");
  }
}
