package io.stackweave.internal.arch;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A new processor is a new folder and a line in each chooser, and touches nothing else. */
class ProcessorNamesTest {
  private static final Pattern PROCESSOR =
      Pattern.compile("(?i)x86|amd64|aarch64|arm64|\\bx64\\b|\\bA64|\\b(REG_)?r[sb]p\\b");
  private static final Pattern PRODUCT =
      Pattern.compile("(?!benchmarks/|test-support/)[^/]+/(src/main/.*|build-[^/]*|pom.xml)");
  private static final Pattern FOLDERS_AND_CHOOSERS =
      Pattern.compile(
          ".*/(internal/arch|src/main/c)/(x86_64|aarch64)/.*"
              + "|.*/internal/arch/all/Architectures.java|.*/src/main/c/processor.h");

  @Test
  void onlyTheProcessorsFoldersAndTheirChoosersNameOne() throws IOException {
    Path root = Oracles.projectRoot();
    List<String> product;
    try (Stream<Path> files = Files.find(root, 20, (file, kind) -> kind.isRegularFile())) {
      product =
          files
              .map(file -> root.relativize(file).toString())
              .filter(PRODUCT.asMatchPredicate())
              .toList();
    }
    List<String> naming = product.stream().filter(name -> namesOne(root.resolve(name))).toList();

    assertThat(product).hasSizeGreaterThan(200);
    assertThat(naming)
        .anyMatch(name -> name.endsWith("Architectures.java"))
        .allMatch(FOLDERS_AND_CHOOSERS.asMatchPredicate());
  }

  private static boolean namesOne(Path file) {
    try {
      return PROCESSOR.matcher(Files.readString(file, StandardCharsets.ISO_8859_1)).find();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
