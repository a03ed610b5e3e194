package io.stackweave.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the repository says that the product has, for tests to hold the product to. */
public final class Promises {
  private Promises() {}

  /** The entries of one kind in {@code released-names.txt}, such as {@code flag}, less the kind. */
  public static List<String> released(String kind) throws IOException {
    return Files.readAllLines(Oracles.projectRoot().resolve("released-names.txt")).stream()
        .filter(line -> line.startsWith(kind + " "))
        .map(line -> line.substring(kind.length() + 1))
        .toList();
  }

  /** The settings in the manual's table, but for those that it marks, as with "Agent only". */
  public static List<String> settingsExcept(String mark) throws IOException {
    return Pattern.compile("(?m)^\\| `([a-z.-]+)` .*")
        .matcher(reference("settings.md"))
        .results()
        .filter(row -> !row.group().contains(mark))
        .map(row -> row.group(1))
        .toList();
  }

  /** The text of some pages in {@code docs/reference}. */
  public static String reference(String... pages) throws IOException {
    StringBuilder text = new StringBuilder();
    for (Path page :
        Stream.of(pages).map(Oracles.projectRoot().resolve("docs/reference")::resolve).toList()) {
      text.append(Files.readString(page));
    }
    return text.toString();
  }
}
