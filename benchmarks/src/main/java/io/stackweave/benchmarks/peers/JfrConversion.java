package io.stackweave.benchmarks.peers;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import one.profiler.AsyncProfiler;

/**
 * Times whole commands that turn a JFR file of 200 MB into collapsed stacks: ours with 256 MB of
 * heap, by the launcher and by the jar, and async-profiler's converter with its default. The
 * arguments are the folder of the first two, the kind of file and the number of rounds. A file is
 * recorded once, and kept in the build's folder.
 */
public final class JfrConversion {
  private static final long FILE_BYTES = 200L << 20;
  private static final String HEAP = "-Xmx256m";
  private static final Path FOLDER = Path.of("benchmarks/target/jfr-conversion");
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";

  private JfrConversion() {}

  public static void main(String[] arguments) throws Exception {
    String kind = arguments[1];
    Path file = Files.createDirectories(FOLDER).resolve(kind + ".jfr");
    String event = kind.equals("stacks") ? "cpu" : "wall";
    if (!Files.exists(file)) {
      Files.move(kind.equals("stacks") ? manyStacks() : manySamples(), file);
    }
    Path output = FOLDER.resolve("out.collapsed");
    String converter =
        Path.of(
                Class.forName("one.convert.Main")
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI())
            .toString();
    List<String> peers = List.of(JAVA, "-jar", converter, "--" + event, "--dot", "-o", "collapsed");
    String what = kind + ", " + (Files.size(file) >> 20) + " MB, by the ";
    Map<List<String>, Ratios> ways = new LinkedHashMap<>();
    ways.put(List.of(arguments[0] + "/stackweave"), new Ratios(what + "launcher", "s"));
    ways.put(
        List.of(JAVA, HEAP, "-jar", arguments[0] + "/stackweave-agent.jar"),
        new Ratios(what + "jar", "s"));
    long expected = 0;
    for (int round = Integer.parseInt(arguments[2]); round > 0; round--) {
      double peersSeconds = time(peers, file, output);
      expected = takeTotal(output);
      for (Map.Entry<List<String>, Ratios> way : ways.entrySet()) {
        List<String> ours = new ArrayList<>(way.getKey());
        ours.addAll(List.of("convert", "-e", event, "-f", "collapsed"));
        way.getValue().add(time(ours, file, output), peersSeconds);
        long total = takeTotal(output);
        if (total != expected) {
          throw new IllegalStateException(total + " samples, and the converter has " + expected);
        }
      }
    }
    ways.values().forEach(times -> times.print("async-profiler's converter"));
    System.out.printf(Locale.ROOT, "  all give %,d samples%n", expected);
  }

  /** javac under cpu and alloc: its stacks are deep and nearly all different. */
  private static Path manyStacks() throws Exception {
    Path file = FOLDER.resolve("recording");
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    Workloads.Step javac = Workloads.named("javac");
    profiler.execute("start,jfr,event=itimer,alloc=16k,chunktime=5s,file=" + file);
    while (Files.size(file) < FILE_BYTES) {
      javac.run();
    }
    profiler.stop();
    return file;
  }

  /** Copies of a wall profile of parked threads, in which each sample is an event. */
  private static Path manySamples() throws Exception {
    Path part = FOLDER.resolve("part");
    Workloads.parked(200);
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    profiler.execute("start,jfr,wall=10ms,nobatch,file=" + part);
    Thread.sleep(10_000);
    profiler.stop();
    Path file = FOLDER.resolve("recording");
    try (OutputStream out = Files.newOutputStream(file)) {
      for (long size = 0; size < FILE_BYTES; ) {
        size += Files.copy(part, out);
      }
    }
    Files.delete(part);
    return file;
  }

  private static double time(List<String> command, Path from, Path to)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(command);
    words.addAll(List.of(from.toString(), to.toString()));
    ProcessBuilder builder = new ProcessBuilder(words).inheritIO();
    builder.environment().put("STACKWEAVE_JAVA_OPTS", HEAP);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    long start = System.nanoTime();
    if (builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
      throw new IllegalStateException(words + " failed");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static long takeTotal(Path collapsed) throws IOException {
    try (Stream<String> lines = Files.lines(collapsed)) {
      return lines.mapToLong(line -> Profiler.count(line, any -> true)).sum();
    } finally {
      Files.delete(collapsed);
    }
  }
}
