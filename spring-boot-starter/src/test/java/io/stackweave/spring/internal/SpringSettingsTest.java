package io.stackweave.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

class SpringSettingsTest {
  private final StandardEnvironment environment = new StandardEnvironment();

  @Test
  void theHigherSourceWinsHoweverItSpellsTheName() {
    add(Map.of("stackweave.output-dir", "/low", "stackweave.triggers.maxPerHour", 3));
    add(Map.of("STACKWEAVE_OUTPUT_DIR", "/data/${app}", "app", "orders"));
    Settings settings = SpringSettings.read(environment);
    assertThat(settings.text("output-dir")).contains("/data/orders");
    assertThat(settings.count("triggers.max-per-hour", 0)).isEqualTo(3);
  }

  @Test
  void aListIsJoinedInOrderAndReplacedWhole() {
    add(
        Map.of(
            "stackweave.triggers.rules[10]", "c{uri=/{id}} > 1",
            "stackweave.triggers.rules[2]", "b > 1",
            "stackweave.triggers.save[0]", "html",
            "stackweave.triggers.save[1]", "json"));
    assertThat(SpringSettings.read(environment).text("triggers.rules"))
        .contains("b > 1\nc{uri=/{id}} > 1");
    assertThat(SpringSettings.read(environment).text("triggers.save")).contains("html,json");
    add(Map.of("STACKWEAVE_TRIGGERS_RULES_0", "a > 1"));
    assertThat(SpringSettings.read(environment).text("triggers.rules")).contains("a > 1");
  }

  private void add(Map<String, Object> properties) {
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource(properties.toString(), properties));
  }
}
