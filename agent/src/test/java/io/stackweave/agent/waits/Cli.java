package io.stackweave.agent.waits;

import static java.util.stream.Collectors.joining;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The command, as these tests use it. */
final class Cli {
  private Cli() {}

  static Command of(Object... arguments) {
    return Jdk.JDK17.java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path()).with(arguments);
  }

  /** A wall profile for as long as some work takes. */
  static Path profile(long pid, Path file, Runnable work) {
    try (Child child = of("profile", pid, "-e", "wall", "-d", "5m", "-o", file).start()) {
      child.awaitOutput("Ctrl-C ends it early");
      work.run();
      child.process().destroy();
      child.awaitSuccess();
    }
    return file;
  }

  static String report(Path file, Object... options) {
    return of("convert", file, "-").with(options).run();
  }

  /** The weights of a file's stacks. */
  static Map<String, Long> collapsed(Path file, String options) {
    Map<String, Long> stacks = new TreeMap<>();
    Pattern.compile("(?m)^(.*) (\\d+)$")
        .matcher(of("convert", file, "-", "-f", "collapsed " + options).run())
        .results()
        .forEach(line -> stacks.merge(line.group(1), Long.valueOf(line.group(2)), Long::sum));
    return stacks;
  }

  static long sum(Map<String, Long> stacks, String part) {
    return stacks.entrySet().stream()
        .filter(stack -> stack.getKey().contains(part))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  /** The entries of this test's class path that have such names. */
  static String classPath(String fileNames) {
    return Pattern.compile(":")
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(entry -> Path.of(entry).getFileName().toString().matches(fileNames))
        .collect(joining(":"));
  }
}
