package io.stackweave.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stackweave.spring.internal.StackweaveEndpoint;
import io.stackweave.testing.Promises;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

class MetadataTest {
  @Test
  void everyRouteAndParameterIsInTheManual() throws IOException {
    String manual = Promises.reference("spring-boot.md");
    List<Method> operations =
        Stream.of(StackweaveEndpoint.class.getDeclaredMethods())
            .filter(
                method ->
                    Modifier.isPublic(method.getModifiers()) && !method.getName().equals("page"))
            .toList();

    // Boot makes one operation of the routes that differ only in their name, so each is a case.
    String source =
        Files.readString(
            Path.of("src/main/java/io/stackweave/spring/internal/StackweaveEndpoint.java"));
    List<String> named =
        Pattern.compile("case \"(\\w+)\"")
            .matcher(source)
            .results()
            .map(one -> one.group(1))
            .toList();
    long shared = Pattern.compile("switch \\(name\\)").matcher(source).results().count();

    assertThat(manual.lines().filter(line -> line.matches("\\| `(GET|POST|DELETE).*")))
        .hasSize(operations.size() - (int) shared + named.size());
    assertThat(named).allMatch(name -> manual.contains(" /" + name + "` |"));
    assertThat(operations.stream().flatMap(method -> Stream.of(method.getParameters())))
        .filteredOn(
            each -> each.getType() == String.class && !each.isAnnotationPresent(Selector.class))
        .allMatch(each -> manual.contains("`" + each.getName() + "`"));
  }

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
