package io.stackweave.benchmarks.peers;

import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.OutsideJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What it costs to read a JVM from outside. The arguments are the agent's jar, and any of dump,
 * hold, javac and core.
 */
public final class OutsideCost {
  private static final Path OUTPUT = Path.of("benchmarks/target/outside-dump.txt");
  private static final String JAVA = SteadyHost.tool("java");
  private static final int STOPS = 500;

  private OutsideCost() {}

  public static void main(String[] arguments) throws Exception {
    for (String what : Arrays.asList(arguments).subList(1, arguments.length)) {
      switch (what) {
        case "dump" -> compareWithJhsdb(arguments[0]);
        case "hold" -> measureHold();
        case "javac" -> countWholeStacks();
        case "core" -> readLargeCore(arguments[0]);
        default -> throw new IllegalArgumentException("Unknown measurement " + what);
      }
    }
  }

  private static void compareWithJhsdb(String jar) throws Exception {
    try (SteadyHost host = SteadyHost.start("parked")) {
      double[] ours = new double[3];
      for (int round = 0; round < ours.length; round++) {
        ours[round] = millis("parked-999", JAVA, "-jar", jar, "dump", "--outside", host.pid());
      }
      String jhsdb = SteadyHost.tool("jhsdb");
      Ratios time = new Ratios("Dump of 1,000 threads, from the command's start to its end", "ms");
      time.add(
          Ratios.median(ours),
          millis("attached successfully", jhsdb, "jstack", "--mixed", "--pid", host.pid()));
      time.print("jhsdb");
    }
  }

  /** A stop is the longest gap that a thread which reads the clock sees while it is copied. */
  private static void measureHold() throws Exception {
    Process host = start("clock");
    BufferedReader output = awaitReady(host);
    long[][] copies = new long[STOPS][];
    try (OutsideJvm jvm = OutsideJvm.ofProcess(host.pid(), Settings.empty())) {
      Location thread =
          jvm.threads().stream().filter(any -> any.name().equals("clock")).findAny().orElseThrow();
      for (int stop = 0; stop < STOPS; stop++) {
        Thread.sleep(10);
        long before = System.nanoTime();
        if (jvm.copy(thread.tid()) == null) {
          throw new IllegalStateException("The thread could not be stopped");
        }
        copies[stop] = new long[] {before, System.nanoTime()};
      }
    }
    host.getOutputStream().close();
    NavigableMap<Long, Long> gaps = new TreeMap<>();
    output
        .lines()
        .map(line -> line.split(" ", -1))
        .forEach(gap -> gaps.put(Long.valueOf(gap[0]), Long.valueOf(gap[1])));
    double[] micros =
        Stream.of(copies)
            .mapToDouble(
                copy -> gaps.subMap(copy[0], copy[1]).values().stream().reduce(0L, Math::max) / 1e3)
            .filter(gap -> gap > 0)
            .sorted()
            .toArray();
    System.out.printf(
        Locale.ROOT,
        "  A running thread, 150 frames deep, is held for: median %.0f us, 99th percentile %.0f us"
            + " (%d of %d stops were seen)%n",
        Ratios.median(micros),
        micros[micros.length * 99 / 100],
        micros.length,
        STOPS);
  }

  private static void countWholeStacks() throws Exception {
    Process host = start("javac");
    awaitReady(host);
    try (Outside outside = Outside.ofProcess(host.pid(), Settings.empty())) {
      Recording profile =
          outside.profile(CaptureOptions.parse("interval=2ms duration=10s"), () -> false);
      long all = profile.samples().totalWeight();
      long broken = profile.gaps().values().stream().mapToLong(Long::longValue).sum();
      System.out.printf(
          Locale.ROOT,
          "  javac from a cold JIT: %.2f%% of its time is in whole stacks, from %d samples %s%n",
          100.0 * (all - broken) / all,
          profile.samples().size(),
          profile.gaps());
    } finally {
      host.destroyForcibly().waitFor();
    }
  }

  private static void readLargeCore(String jar) throws Exception {
    Process host = start("parked", "-Xss256k", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch");
    awaitReady(host);
    Path core = Path.of("benchmarks/target/core." + host.pid());
    try {
      millis("Saved", "gcore", "-o", "benchmarks/target/core", Long.toString(host.pid()));
      System.out.printf(
          Locale.ROOT,
          "  A core of %.1f GB with 1,000 threads is read with -Xmx64m in %.0f ms%n",
          Files.size(core) / 1e9,
          millis("parked-999", JAVA, "-Xmx64m", "-jar", jar, "dump", core.toString()));
    } finally {
      host.destroyForcibly().waitFor();
      Files.deleteIfExists(core);
    }
  }

  private static double millis(String expected, String... words) throws Exception {
    long start = System.nanoTime();
    ProcessBuilder command = new ProcessBuilder(words).redirectErrorStream(true);
    int code = command.redirectOutput(OUTPUT.toFile()).start().waitFor();
    double millis = (System.nanoTime() - start) / 1e6;
    if (code != 0 || !Files.readString(OUTPUT, StandardCharsets.ISO_8859_1).contains(expected)) {
      throw new IllegalStateException(command.command() + " failed; see " + OUTPUT);
    }
    return millis;
  }

  private static Process start(String kind, String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(JAVA, "-XX:CompileCommand=quiet"));
    command.add("-XX:CompileCommand=dontinline,*Workloads::descend");
    command.addAll(List.of(flags));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), Host.class.getName(), kind));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static BufferedReader awaitReady(Process host) throws IOException {
    BufferedReader output =
        new BufferedReader(new InputStreamReader(host.getInputStream(), StandardCharsets.UTF_8));
    output.readLine();
    return output;
  }

  /** The JVM that is read. When its input ends, it prints the gaps that its clock thread saw. */
  public static final class Host {
    private static final long SHORTEST_GAP = 3_000;
    private static final long[] GAPS = new long[1 << 19];
    private static volatile int filled;

    private Host() {}

    public static void main(String[] arguments) throws Exception {
      switch (arguments[0]) {
        case "clock" -> Workloads.start("clock", () -> Workloads.descend(150, Host::watchClock));
        case "parked" -> Workloads.parked(1_000);
        default -> Workloads.inBackground(Workloads.named(arguments[0]));
      }
      System.out.println("ready");
      System.in.readAllBytes();
      for (int at = 0, end = filled; at < end; at += 2) {
        System.out.println(GAPS[at] + " " + GAPS[at + 1]);
      }
    }

    private static void watchClock() {
      for (long last = System.nanoTime(), now; filled < GAPS.length; last = now) {
        now = System.nanoTime();
        if (now - last > SHORTEST_GAP) {
          int at = filled;
          GAPS[at] = last;
          GAPS[at + 1] = now - last;
          filled = at + 2;
        }
      }
    }
  }
}
