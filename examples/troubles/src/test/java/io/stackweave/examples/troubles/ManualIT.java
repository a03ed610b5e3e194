package io.stackweave.examples.troubles;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Does what the README and the guides tell a reader to do. */
@Tag("slow")
class ManualIT {
  private static final Path ROOT = Oracles.projectRoot();

  static Stream<Path> guides() throws IOException {
    return pagesUnder("docs/guides").stream().map(ROOT::relativize);
  }

  /** A guide names its planted cause in a comment, as in {@code <!-- finds: Orders.load -->}. */
  @ParameterizedTest
  @MethodSource("guides")
  void aGuidesCommandsFindThePlantedCause(Path guide, @TempDir Path folder) throws IOException {
    String text = Files.readString(ROOT.resolve(guide));
    List<String> causes = matches("<!-- finds: (.*?) -->", text);
    if (text.contains("ulimit -c")) {
      Oracles.assumeCoreFiles();
    }
    List<Path> links = new ArrayList<>();
    for (String name : List.of("agent", "examples")) {
      links.add(Files.createSymbolicLink(folder.resolve(name), ROOT.resolve(name)));
    }
    String script =
        "trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT\n"
            + "PATH=$PWD/agent/target:$PATH\n"
            + String.join("", matches("(?ms)^```sh\n(.*?)^```", text));

    assertThat(causes).isNotEmpty();
    assertThat(text.replaceAll("<!--.*?-->", "")).contains(causes);
    assertThat(Command.of("bash", "-ec", script).in(folder).run()).contains(causes);
    for (Path link : links) {
      Files.delete(link);
    }
  }

  @Test
  void theReadmesDiagnosisNamesTheCause() throws IOException {
    String typed =
        matches("(?ms)^```sh\n(.*?)^```", Files.readString(ROOT.resolve("README.md"))).get(1);
    assertThat(Command.of("bash", "-ec", "trap 'kill -9 $(jobs -p)' EXIT\n" + typed).in(ROOT).run())
        .contains("Threads queue for a lock that is held in SlowRequests$Bank.fetchRate");
  }

  /** The row for a core file is run by its guide, and the two scripts by CI. */
  @Test
  void theReadmesCommandsWork() throws IOException {
    List<String> commands =
        matches("`stackweave (\\w+ PID[^`]*)`", Files.readString(ROOT.resolve("README.md")));
    assertThat(commands).hasSize(6);
    try (Child host = Jdk.JDK17.java("SlowRequests.java").start()) {
      host.awaitOutput("is open");
      for (String command : commands) {
        String typed = command.replace("PID", Long.toString(host.process().pid()));
        String brief = command.startsWith("profile") ? typed + " -d 300ms" : typed;
        assertThat(
                Jdk.JDK17
                    .java("-jar", ROOT.resolve("agent/target/stackweave-agent.jar"))
                    .with((Object[]) brief.split(" ", -1))
                    .run())
            .as(command)
            .isNotBlank();
      }
    }
  }

  @Test
  void everyLinkLeadsSomewhereAndEveryPageIsLinked() throws IOException {
    List<Path> pages = new ArrayList<>(pagesUnder("docs"));
    List<Path> unlinked = new ArrayList<>(pages);
    List<String> broken = new ArrayList<>();
    pages.add(ROOT.resolve("README.md"));
    for (Path page : pages) {
      for (String link : matches("]\\((?!https?:)([^)\\s]+)\\)", prose(page))) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]).normalize();
        if (!Files.exists(target) || (parts.length == 2 && !headings(target).contains(parts[1]))) {
          broken.add(ROOT.relativize(page) + ": " + link);
        } else if (!target.equals(page)) {
          unlinked.remove(target);
        }
      }
    }
    assertThat(broken).isEmpty();
    assertThat(unlinked).isEmpty();
  }

  /** As GitHub makes fragments of them. */
  private static List<String> headings(Path page) throws IOException {
    return matches("(?m)^#+ (.*)", prose(page)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^ *```.*?^ *```", "");
  }

  private static List<Path> pagesUnder(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
      return files.filter(file -> file.toString().endsWith(".md")).sorted().toList();
    }
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
