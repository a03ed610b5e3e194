package io.stackweave;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which of the project's packages name which others, in the main sources of every module. */
record PackageGraph(Map<String, Set<String>> uses) {
  private static final Pattern OWN = Pattern.compile("(?m)^package (io\\.stackweave[\\w.]*);");
  private static final Pattern USED =
      Pattern.compile("(?m)^import (?:static )?(io\\.stackweave[a-z0-9_.]*)\\.[A-Z]");

  static PackageGraph ofSourcesUnder(Path root) throws IOException {
    List<Path> sources;
    try (Stream<Path> modules = Files.walk(root, 2)) {
      sources =
          modules
              .map(module -> module.resolve("src/main/java"))
              .filter(Files::isDirectory)
              .toList();
    }
    Map<String, Set<String>> uses = new TreeMap<>();
    for (Path folder : sources) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".java")).toList()) {
          String text = Files.readString(file);
          Matcher own = OWN.matcher(text);
          if (own.find()) {
            Set<String> used = uses.computeIfAbsent(own.group(1), name -> new TreeSet<>());
            USED.matcher(text).results().forEach(found -> used.add(found.group(1)));
            used.remove(own.group(1));
          }
        }
      }
    }
    return new PackageGraph(uses);
  }

  /** Each with those that it uses and that lead back to it. */
  Map<String, List<String>> packagesInCycles() {
    Map<String, List<String>> cycles = new TreeMap<>();
    uses.forEach(
        (name, used) -> {
          List<String> back =
              used.stream().filter(next -> reaches(next, name, new HashSet<>())).toList();
          if (!back.isEmpty()) {
            cycles.put(name, back);
          }
        });
    return cycles;
  }

  private boolean reaches(String from, String goal, Set<String> seen) {
    return from.equals(goal)
        || (seen.add(from)
            && uses.getOrDefault(from, Set.of()).stream()
                .anyMatch(next -> reaches(next, goal, seen)));
  }
}
