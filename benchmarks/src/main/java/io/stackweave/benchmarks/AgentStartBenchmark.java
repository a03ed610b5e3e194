package io.stackweave.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * What the idle agent costs beside an empty one: how much later main starts, and how much more
 * memory is resident once the MBeans are registered. Its argument is the agent's jar.
 */
public final class AgentStartBenchmark {
  private static final int STARTS = 21;
  private static final int SETTLED_RUNS = 3;

  private AgentStartBenchmark() {}

  /** Both the empty agent and the application. */
  public static final class Idle {
    private Idle() {}

    public static void premain(String unused) {}

    public static void main(String[] args) throws Exception {
      System.out.println("main");
      Thread[] threads = new Thread[64];
      int count = Thread.currentThread().getThreadGroup().getParent().enumerate(threads);
      for (int i = 0; i < count; i++) {
        if (threads[i].getName().equals("stackweave-start")) {
          threads[i].join();
        }
      }
      // The compiler threads hand their scratch memory back after five seconds.
      Thread.sleep(6_000);
      System.out.println("settled");
      System.in.read();
    }
  }

  public static void main(String[] args) throws Exception {
    Path agent = Path.of(args.length > 0 ? args[0] : "agent/target/stackweave-agent.jar");
    Path empty = idleJar();
    try {
      double[][] millis = new double[2][STARTS];
      double[][] megabytes = new double[2][SETTLED_RUNS];
      List<Path> agents = List.of(empty, agent);
      for (int run = 0; run < STARTS; run++) {
        for (int which = 0; which < 2; which++) {
          long start = System.nanoTime();
          Process process = launch(agents.get(which), empty);
          try (BufferedReader out = process.inputReader()) {
            expect("main", out);
            millis[which][run] = (System.nanoTime() - start) / 1e6;
            if (run < SETTLED_RUNS) {
              expect("settled", out);
              megabytes[which][run] = residentMegabytes(process);
            }
          } finally {
            process.destroyForcibly().waitFor();
          }
        }
      }
      report("launch to main", millis, "ms");
      report("resident once registered", megabytes, "MB");
    } finally {
      Files.delete(empty);
    }
  }

  private static Process launch(Path agent, Path application) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-javaagent:" + agent));
    command.addAll(List.of("-cp", application.toString(), Idle.class.getName()));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  private static void expect(String line, BufferedReader out) throws IOException {
    String read = out.readLine();
    if (!line.equals(read)) {
      throw new IllegalStateException("The child JVM printed: " + read);
    }
  }

  private static double residentMegabytes(Process process) throws IOException {
    String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  private static Path idleJar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Idle.class.getName());
    Path jar = Files.createTempFile("idle", ".jar");
    String entry = Idle.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream in = Idle.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      in.transferTo(out);
    }
    return jar;
  }

  private static void report(String what, double[][] runs, String unit) {
    double empty = median(runs[0]);
    double loaded = median(runs[1]);
    System.out.printf(
        Locale.ROOT,
        "%s: empty agent %.1f, Stackweave %.1f, %+.1f %s (medians of %d)%n",
        what,
        empty,
        loaded,
        loaded - empty,
        unit,
        runs[0].length);
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
