package io.stackweave.benchmarks.peers;

import com.sun.jna.NativeLibrary;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.Deflater;

/** A JVM that no tool has touched yet, and its meters as {@code /proc} shows them from outside. */
public final class SteadyHost implements AutoCloseable {
  private static final String WORKLOAD = "workload";
  private static final int WARM_UP_MILLIS = 2_000;

  static final Path TIMER = Path.of("benchmarks/target/handler_timer.so");
  private static final Path HANDLER_NANOS = TIMER.resolveSibling("handler-nanos");
  private static final Path CLASS_LOG = TIMER.resolveSibling("host-classes.log");

  private final Process process;

  private SteadyHost(Process process) {
    this.process = process;
  }

  /**
   * With "parked", 1,000 threads sleep 150 frames deep. With "working", two threads are each busy
   * half of the time: one 150 Java frames deep, the other in zlib. Neither makes garbage.
   */
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("parked")) {
      Workloads.parked(1_000);
    } else {
      Workloads.inBackground(Workloads.resting(Workloads.named("deep"), 1));
      Workloads.inBackground(Workloads.resting(compression(), 1));
    }
    Thread.sleep(WARM_UP_MILLIS);
    System.out.println("ready");
    System.in.readAllBytes();
  }

  static SteadyHost start(String kind) throws IOException {
    List<String> command = new ArrayList<>(List.of(tool("java")));
    command.addAll(List.of(System.getProperty("host.flags", "-Xshare:auto").split(" ", -1)));
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:+EnableDynamicAgentLoading",
            "-Xlog:class+load:file=" + CLASS_LOG + "::filecount=0",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline,*Workloads::descend",
            "-cp",
            System.getProperty("java.class.path"),
            SteadyHost.class.getName(),
            kind));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("LD_PRELOAD", TIMER.toAbsolutePath().toString());
    builder.environment().put("HANDLER_NANOS_FILE", HANDLER_NANOS.toString());
    Process process = builder.start();
    new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))
        .readLine();
    return new SteadyHost(process);
  }

  static String tool(String name) {
    return System.getProperty("java.home") + "/bin/" + name;
  }

  /** The CPU time of this process's children that have ended. */
  static double childrenMillis() throws IOException {
    return ticksMillis(Path.of("/proc/self/stat"), 13);
  }

  String pid() {
    return Long.toString(process.pid());
  }

  /** The CPU time of all but the application's threads, by kind of thread. */
  Map<String, Double> otherMillis() throws IOException {
    Map<String, Double> millis = new TreeMap<>();
    double unseen = processMillis();
    try (Stream<Path> tasks = Files.list(file("task"))) {
      for (Path task : tasks.toList()) {
        try {
          String name = Files.readString(task.resolve("comm")).strip();
          double used =
              Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ", -1)[0]) / 1e6;
          unseen -= used;
          if (!name.equals(WORKLOAD)) {
            boolean named = name.startsWith("stackweave-") || name.matches("C[12] .*");
            millis.merge(named ? name.replaceFirst(" .*", "") : "others", used, Double::sum);
          }
        } catch (IOException ended) {
          // Its time stays in the process's total.
        }
      }
    }
    millis.put("threads that ended", unseen);
    return millis;
  }

  int classesLoaded() throws IOException {
    return Files.readAllLines(CLASS_LOG).size();
  }

  /** Ends it, and returns the time that its threads have spent in a profiler's signal handler. */
  double endAndTakeHandlerMillis() throws IOException {
    close();
    return Long.parseLong(Files.readString(HANDLER_NANOS)) / 1e6;
  }

  double residentMegabytes() throws IOException {
    String status = Files.readString(file("status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }

  private Path file(String name) {
    return Path.of("/proc", pid(), name);
  }

  /** By the process's own clock, since its stat file counts in steps of 10 ms. */
  private double processMillis() {
    int[] clock = new int[1];
    long[] time = new long[2];
    NativeLibrary libc = NativeLibrary.getProcess();
    libc.getFunction("clock_getcpuclockid").invokeInt(new Object[] {(int) process.pid(), clock});
    libc.getFunction("clock_gettime").invokeInt(new Object[] {clock[0], time});
    return time[0] * 1e3 + time[1] / 1e6;
  }

  /** The sum of a field of a stat file and the next, counted from the process's state. */
  private static double ticksMillis(Path stat, int field) throws IOException {
    String[] fields = Files.readString(stat).replaceFirst("(?s).*\\) ", "").split(" ", -1);
    return 10.0 * (Long.parseLong(fields[field]) + Long.parseLong(fields[field + 1]));
  }

  private static Workloads.Step compression() {
    byte[] text = new byte[1 << 15];
    Random random = new Random(1);
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) ('a' + random.nextInt(16));
    }
    byte[] packed = new byte[2 * text.length];
    Deflater deflater = new Deflater();
    return () -> {
      deflater.reset();
      deflater.setInput(text);
      deflater.finish();
      deflater.deflate(packed);
    };
  }
}
