package io.stackweave.benchmarks.peers;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What reading a large heap costs, beside a heap dump. The arguments are the launcher, and then
 * sizes in millions of objects. HPROF_PEER may hold another tool's command, to which the dump's
 * path is added.
 */
public final class HeapCost {
  private static final Path OUTPUT = Path.of("benchmarks/target/heap.txt");
  private static final Path DUMP = Path.of("benchmarks/target/heap.hprof").toAbsolutePath();

  private HeapCost() {}

  public static void main(String[] arguments) throws Exception {
    for (String millions : Arrays.asList(arguments).subList(1, arguments.length)) {
      System.out.println(" " + millions + " million objects");
      Files.deleteIfExists(DUMP);
      try {
        measureRunning(arguments[0], millions);
        run("heap, of that dump", arguments[0], "heap", DUMP.toString());
        requireAnswer();
        String peer = System.getenv("HPROF_PEER");
        if (peer != null) {
          run("the peer, of that dump", (peer + " " + DUMP).split(" ", -1));
        }
      } finally {
        Files.deleteIfExists(DUMP);
      }
    }
  }

  private static void measureRunning(String launcher, String millions) throws Exception {
    String heap = (64 + 48 * Integer.parseInt(millions)) + "m";
    Process host =
        new ProcessBuilder(
                SteadyHost.tool("java"),
                "-XX:+UseG1GC",
                "-Xms" + heap,
                "-Xmx" + heap,
                "-XX:+AlwaysPreTouch",
                "-XX:MaxTenuringThreshold=0",
                "-cp",
                System.getProperty("java.class.path"),
                Host.class.getName(),
                millions)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader lines = host.inputReader()) {
      String pid = Long.toString(host.pid());
      longestPause(host, lines);
      run("heap", launcher, "heap", pid);
      requireAnswer();
      double ours = longestPause(host, lines);
      run("GC.heap_dump", SteadyHost.tool("jcmd"), pid, "GC.heap_dump", DUMP.toString());
      double dump = longestPause(host, lines);
      System.out.printf(
          Locale.ROOT, "  Longest pause: %.1f ms against %.0f ms: %.4f%n", ours, dump, ours / dump);
    } finally {
      host.destroyForcibly().waitFor();
    }
  }

  /** In milliseconds, since the last time that it was asked. */
  private static double longestPause(Process host, BufferedReader lines) throws IOException {
    host.getOutputStream().write('\n');
    host.getOutputStream().flush();
    return Long.parseLong(lines.readLine()) / 1e6;
  }

  private static void requireAnswer() throws IOException {
    if (!Files.readAllLines(OUTPUT).get(0).contains("Host.CACHE, a HashMap of")) {
      throw new IllegalStateException("The leak was not named first; see " + OUTPUT);
    }
  }

  private static void run(String title, String... words) throws Exception {
    long start = System.nanoTime();
    Process process =
        new ProcessBuilder(words)
            .redirectOutput(OUTPUT.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    long anonymous = 0, resident = 0;
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      anonymous = Math.max(anonymous, kilobytes(process, "RssAnon"));
      resident = Math.max(resident, kilobytes(process, "VmHWM"));
    }
    if (process.exitValue() != 0) {
      throw new IllegalStateException(List.of(words) + " failed");
    }
    System.out.printf(
        Locale.ROOT,
        "  %s: %.1f s, %d MB of its own, %d MB with mapped files%n",
        title,
        (System.nanoTime() - start) / 1e9,
        anonymous >> 10,
        resident >> 10);
  }

  private static long kilobytes(Process process, String name) {
    try {
      String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
      Matcher line = Pattern.compile(name + ":\\s*(\\d+)").matcher(status);
      return line.find() ? Long.parseLong(line.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }

  /** Five objects for each visit. A thread notes how late it wakes up. */
  public static final class Host {
    private static final Map<Long, Visit> CACHE = new HashMap<>();

    private record Visit(String page, long time) {}

    private Host() {}

    public static void main(String[] arguments) throws IOException {
      for (long key = 0; key < 200_000L * Integer.parseInt(arguments[0]); key++) {
        CACHE.put(key, new Visit("/catalog/item/" + key, key));
      }
      System.gc();
      AtomicLong longest = new AtomicLong();
      Thread ticker = new Thread(() -> tick(longest));
      ticker.setDaemon(true);
      ticker.start();
      BufferedReader input =
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      while (input.readLine() != null) {
        System.out.println(longest.getAndSet(0));
      }
    }

    private static void tick(AtomicLong longest) {
      for (long before = System.nanoTime(); ; ) {
        LockSupport.parkNanos(1_000_000);
        long now = System.nanoTime();
        longest.accumulateAndGet(now - before, Math::max);
        before = now;
      }
    }
  }
}
