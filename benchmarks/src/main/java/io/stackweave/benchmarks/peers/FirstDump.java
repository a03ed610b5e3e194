package io.stackweave.benchmarks.peers;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The dump command beside jstack, each on a fresh JVM whose 1,000 threads are parked 150 frames
 * deep. The arguments are the launcher and the number of rounds. With "values" after them, it is
 * {@code dump --values} beside a plain dump.
 */
public final class FirstDump {
  private static final Path OUTPUT = Path.of("benchmarks/target/first-dump.txt");

  private FirstDump() {}

  public static void main(String[] arguments) throws Exception {
    Ratios time = new Ratios("First dump, from the command's start to its end", "ms");
    if (arguments.length > 2) {
      for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
        time.add(millisWithValues(arguments[0]), millis(arguments[0], "dump"));
      }
      time.print("a plain dump");
      return;
    }
    for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
      time.add(millis(arguments[0], "dump"), millis(SteadyHost.tool("jstack")));
    }
    time.print("jstack");
  }

  private static double millisWithValues(String launcher) throws Exception {
    double millis = millis(launcher, "dump", "--values");
    if (Files.readString(OUTPUT).lines().filter(line -> line.contains("leaf = ")).count()
        < 150_000) {
      throw new IllegalStateException("Not every thread has its values");
    }
    return millis;
  }

  private static double millis(String... words) throws Exception {
    try (SteadyHost host = SteadyHost.start("parked")) {
      ProcessBuilder command = new ProcessBuilder(words).redirectOutput(OUTPUT.toFile());
      command.redirectError(ProcessBuilder.Redirect.INHERIT).command().add(host.pid());
      long start = System.nanoTime();
      int code = command.start().waitFor();
      double millis = (System.nanoTime() - start) / 1e6;
      if (code != 0 || !Files.readString(OUTPUT).contains("\"parked-999\"")) {
        throw new IllegalStateException(command.command() + " gave no whole dump");
      }
      return millis;
    }
  }
}
