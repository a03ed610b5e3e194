package io.stackweave.agent.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.heap.HeapSummary;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the heap command, the program that hoards, and the oracle. */
final class Heaps {
  /** NetBeans' library takes every header for 16 bytes, and every reference for 8. */
  static final Object[] UNCOMPRESSED = {
    "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"
  };

  private static final Path SOURCES = Path.of("target/test-classes/heap").toAbsolutePath();
  private static final Path CLASSES = Path.of("target/hoarder").toAbsolutePath();
  private static boolean compiled;

  private Heaps() {}

  static synchronized Path hoarderClasses() {
    if (!compiled) {
      Path source = SOURCES.resolve("Hoarder.java");
      Command.of(Jdk.JDK17.tool("javac"), "--release", 8, "-d", CLASSES, source).run();
      compiled = true;
    }
    return CLASSES;
  }

  /** Both the flags and the orders are words with spaces between. */
  static Child hoarder(Jdk jdk, String flags, String orders) {
    return AgentJar.ready(
        jdk.java("-cp", hoarderClasses())
            .with((Object[]) flags.split(" ", -1))
            .with("Hoarder")
            .with((Object[]) orders.split(" ", -1))
            .env("MALLOC_ARENA_MAX", 2));
  }

  static void order(Child hoarder, String order) throws IOException {
    hoarder.process().getOutputStream().write((order + "\n").getBytes(StandardCharsets.UTF_8));
    hoarder.process().getOutputStream().flush();
    hoarder.awaitOutput("done " + order);
  }

  static Command command(Object... arguments) {
    return Jdk.JDK17.java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path()).with(arguments);
  }

  /** By way of a file, so that all that is checked has survived JSON. */
  static Recording of(Object subject, Path file, Object... options) throws IOException {
    command("heap", subject, "-o", file).with(options).run();
    return Inputs.read(file, Optional.empty());
  }

  static HeapSummary summary(Recording recording) {
    return HeapSummary.of(recording).orElseThrow();
  }

  static long under(Recording recording, String root) {
    long bytes = 0;
    for (Sample sample : recording.samples()) {
      List<Frame> stack = recording.definitions().stack(sample.context());
      bytes += stack.get(stack.size() - 1).name().equals(root) ? sample.weight() : 0;
    }
    return bytes;
  }

  static void assertAgreeWithOracle(Path dump, List<String> fields, List<Recording> recordings) {
    String library =
        Stream.of(System.getProperty("java.class.path").split(":", -1))
            .filter(entry -> entry.contains("org-netbeans-lib-profiler"))
            .findFirst()
            .orElseThrow();
    String found =
        Jdk.JDK17
            .java("-cp", library, SOURCES.resolve("Oracle.java"), dump)
            .with(fields.toArray())
            .run();
    for (String field : fields) {
      Matcher line = Pattern.compile(Pattern.quote(field) + " (\\d+)").matcher(found);
      assertThat(line.find()).as(found).isTrue();
      List<Long> ours = recordings.stream().map(recording -> under(recording, field)).toList();
      System.out.println(line.group() + " by the oracle, and by us " + ours);
      for (long bytes : ours) {
        assertThat(bytes).as(field).isCloseTo(Long.parseLong(line.group(1)), withinPercentage(2));
      }
    }
  }

  /** The JVM's count of a class's objects, and their bytes. */
  static HeapSummary.ClassCount counted(String histogram, String name) {
    String own = name.replace("byte[]", "[B").replace("long[]", "[J");
    Matcher line =
        Pattern.compile("(\\d+) +(\\d+) +" + Pattern.quote(own) + "\\s").matcher(histogram);
    assertThat(line.find()).as(name).isTrue();
    return new HeapSummary.ClassCount(
        name, Long.parseLong(line.group(1)), Long.parseLong(line.group(2)));
  }
}
