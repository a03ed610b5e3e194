package io.stackweave.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stackweave.testing.Promises;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetadataTest {
  @Test
  void everySettingInTheManualIsKnownToIdes() throws IOException {
    List<String> documented =
        Promises.settingsExcept("Agent only").stream().map("stackweave."::concat).toList();
    Path file = Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");
    JsonNode properties = new ObjectMapper().readTree(file.toFile()).get("properties");

    assertThat(documented).contains("stackweave.triggers.rules");
    assertThat(properties.findValuesAsText("name"))
        .as("the names in %s", file)
        .containsAll(documented);
    assertThat(properties).allMatch(each -> each.has("type") && each.has("description"));
  }
}
