package io.stackweave.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MetadataTest {
  private static final Set<String> OF_THE_AGENT = Set.of("start-delay", "command-socket");
  private static final Pattern TABLE =
      Pattern.compile("(?m)^\\| (?:Name|Setting) \\| Default \\|.*\\n(?:\\|.*\\n)+");
  private static final Pattern NAME = Pattern.compile("(?m)^\\| `([a-z.-]+)`");

  @Test
  void everySettingInTheManualIsKnownToIdes() throws IOException {
    Set<String> documented = new TreeSet<>();
    try (var pages = Files.newDirectoryStream(Oracles.projectRoot().resolve("docs"), "*.md")) {
      for (Path page : pages) {
        TABLE
            .matcher(Files.readString(page))
            .results()
            .flatMap(table -> NAME.matcher(table.group()).results())
            .map(row -> row.group(1))
            .filter(name -> !OF_THE_AGENT.contains(name))
            .forEach(name -> documented.add("stackweave." + name));
      }
    }
    Path file = Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");
    JsonNode properties = new ObjectMapper().readTree(file.toFile()).get("properties");

    assertThat(documented).contains("stackweave.triggers.rules");
    assertThat(properties.findValuesAsText("name"))
        .as("the names in %s", file)
        .containsAll(documented);
    assertThat(properties).allMatch(each -> each.has("type") && each.has("description"));
  }
}
