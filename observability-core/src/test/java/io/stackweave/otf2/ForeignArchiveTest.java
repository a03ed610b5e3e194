package io.stackweave.otf2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.otf2.GlobalDefinition.LocationProperty;
import io.stackweave.otf2.GlobalDefinition.StringDef;
import io.stackweave.otf2.GlobalDefinition.Unknown;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads an archive that libotf2 wrote, with every kind of definition in it. */
class ForeignArchiveTest {
  private static final Pattern NUMBER = Pattern.compile("(-?\\b\\d+)\\b");
  private static final Pattern REFERENCE = Pattern.compile("<(\\d+)>");
  private static final Pattern LABELLED_NUMBER = Pattern.compile("(?<!Value): (-?\\d+)(?=,|$)");

  @TempDir static Path folder;
  private static Path anchor;
  private static List<String> written;
  private static List<GlobalDefinition> read;

  @BeforeAll
  static void writeWithLibotf2() throws IOException {
    Oracles.require(Files.exists(Path.of("/usr/include/otf2/otf2.h")), "libotf2's headers");
    Path program = folder.resolve("every_definition");
    Command.of(Oracles.program("cc"), "-Wall", "-Wextra", "-Werror", "-Wno-deprecated-declarations")
        .with("-o", program, Archives.resource("every_definition.c"), "-lotf2")
        .run();
    written = Command.of(program, folder.resolve("archive")).run().lines().toList();
    anchor = folder.resolve("archive/other.otf2");
    read = Archives.definitions(anchor);
  }

  @Test
  void everyFieldOfEveryKindIsWhatTheLibraryWasGiven() throws Exception {
    assertThat(Files.size(anchor.resolveSibling("other.def"))).isGreaterThan(4 * (256 << 10));
    assertThat(read).hasSameSizeAs(written);
    for (int i = 0; i < read.size(); i++) {
      assertThat(written.get(i)).startsWith(kind(read.get(i)) + " ");
      assertThat(numbers(read.get(i))).as(written.get(i)).isEqualTo(find(NUMBER, written.get(i)));
    }
    assertThat(read.stream().<Class<?>>map(Object::getClass).distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(GlobalDefinition.class.getPermittedSubclasses())
                .filter(kind -> kind != Unknown.class)
                .toList());
  }

  @Test
  void otf2PrintShowsTheSameRecords() throws Exception {
    String printed = Archives.print(anchor, "-G");
    List<String> lines =
        printed.substring(printed.indexOf("--\n") + 3).lines().filter(l -> !l.isBlank()).toList();

    assertThat(read).hasSameSizeAs(lines);
    for (int i = 0; i < read.size(); i++) {
      GlobalDefinition definition = read.get(i);
      String line = lines.get(i);
      String kind = kind(definition).replaceAll("(?<=.)[A-Z]", "_$0").toUpperCase(Locale.ROOT);
      assertThat(line).startsWith(kind + " ");
      if (definition instanceof StringDef string) {
        assertThat(line).endsWith(" " + string.self() + "  \"" + string.text() + '"');
      } else {
        // In parentheses, otf2-print adds the locations that ranks stand for.
        String own = line.replaceAll("\\(\"[^)]*\\)", "");
        assertThat(numbers(definition))
            .as(line)
            .containsAll(find(REFERENCE, own))
            .containsAll(find(LABELLED_NUMBER, own));
      }
    }
    assertThat(printed).contains("Type: FLOAT, Value: 1.5", "Type: DOUBLE, Value: 2.5");
    assertThat(Archives.only(LocationProperty.class, read).subList(9, 11))
        .map(property -> property.value().floatingPoint())
        .containsExactly(1.5, 2.5);
  }

  @Test
  void itHasAnAnchorButNoCapture() throws IOException {
    try (Otf2Archive archive = Otf2Archive.open(anchor.getParent())) {
      assertThat(archive.creator()).isEqualTo("another tool");
      assertThat(archive.properties()).containsEntry("TOOL::MODE", "test");
      assertThatThrownBy(archive::capture).hasMessageContaining("Stackweave did not write this");
    }
  }

  private static String kind(GlobalDefinition definition) {
    return definition instanceof StringDef ? "String" : definition.getClass().getSimpleName();
  }

  private static List<Long> find(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> Long.valueOf(match.group(1))).toList();
  }

  /** Every number in a record, in the order of its fields. */
  private static List<Long> numbers(Object value) throws ReflectiveOperationException {
    List<Long> numbers = new ArrayList<>();
    if (value instanceof Number number) {
      numbers.add(number.longValue());
    } else if (value instanceof List<?> list) {
      for (Object element : list) {
        numbers.addAll(numbers(element));
      }
    } else if (value instanceof Record) {
      for (RecordComponent field : value.getClass().getRecordComponents()) {
        numbers.addAll(numbers(field.getAccessor().invoke(value)));
      }
    }
    return numbers;
  }
}
