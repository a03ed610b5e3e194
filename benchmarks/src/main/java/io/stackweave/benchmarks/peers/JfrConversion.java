package io.stackweave.benchmarks.peers;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import one.profiler.AsyncProfiler;

/**
 * Times whole commands that turn a JFR file of 200 MB into collapsed stacks: ours with 256 MB of
 * heap, and async-profiler's converter with its default. The arguments are the agent's jar, the
 * kind of file and the number of rounds. A file is recorded once, and kept in the build's folder.
 */
public final class JfrConversion {
  private static final long FILE_BYTES = 200L << 20;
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
    List<String> ours =
        List.of(JAVA, "-Xmx256m", "-jar", arguments[0], "convert", "-e", event, "-f", "collapsed");
    List<String> peers = List.of(JAVA, "-jar", converter, "--" + event, "--dot", "-o", "collapsed");
    Ratios times = new Ratios(kind + ", " + (Files.size(file) >> 20) + " MB", "s");
    long total = 0;
    for (int round = Integer.parseInt(arguments[2]); round > 0; round--) {
      double seconds = time(ours, file, output);
      total = takeTotal(output);
      times.add(seconds, time(peers, file, output));
      long expected = takeTotal(output);
      if (total != expected) {
        throw new IllegalStateException(total + " samples, and the converter has " + expected);
      }
    }
    times.print("async-profiler's converter");
    System.out.printf(Locale.ROOT, "  both give %,d samples%n", total);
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
