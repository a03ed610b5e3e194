package io.stackweave.internal.hotspot.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProbeStructTest {
  private final ProbeStruct struct = new ProbeStruct("some").put("b", 2, 3).put("a", 1);

  @Test
  void theProbeGivesTheOrder() {
    assertThat(struct.toWords("a, b[COUNT]")).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "a, c[2]", "a, b, c"})
  void aFieldThatOneSideLacksIsRefused(String declared) {
    assertThatThrownBy(() -> struct.toWords(declared))
        .hasMessageContaining("this Stackweave gives [b, a]");
  }
}
