package io.stackweave.benchmarks.peers;

import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What one CPU profile, written as a flame graph, costs a JVM that the tool has never been in. The
 * arguments are the launcher, the profile's seconds and the number of rounds.
 */
public final class FirstProfile {
  /** The JIT goes on compiling for a while after the work that made it begin. */
  private static final int AFTERMATH_MILLIS = 1_500;

  private static final Path OUTPUT = Path.of("benchmarks/target/first-profile.html");

  private FirstProfile() {}

  /** Profiles a process, and returns the milliseconds from the end of sampling to the file. */
  private interface Tool {
    double profile(String pid, int seconds) throws Exception;
  }

  private record Cost(
      Map<String, Double> cpu,
      double megabytes,
      int classes,
      double readyMillis,
      double commandMillis) {
    double cpuMillis() {
      return cpu.values().stream().mapToDouble(Double::doubleValue).sum();
    }
  }

  public static void main(String[] arguments) throws Exception {
    int seconds = Integer.parseInt(arguments[1]);
    Ratios cpu = new Ratios("CPU in the JVM, with loading and signal handlers", "ms");
    Ratios withCommand = new Ratios("The same with the command's own CPU", "ms");
    Ratios memory = new Ratios("Resident memory added", "MB");
    Ratios ready = new Ratios("Result ready after the end", "ms");
    for (int round = 0; round < Integer.parseInt(arguments[2]); round++) {
      Cost ours = measure((pid, time) -> stackweave(arguments[0], pid, time), seconds);
      StringBuilder parts = new StringBuilder();
      ours.cpu().forEach((kind, used) -> parts.append(String.format(" %s %.0f;", kind, used)));
      System.out.printf(
          Locale.ROOT,
          "  Milliseconds:%s the command %.0f. Classes loaded: %d%n",
          parts,
          ours.commandMillis(),
          ours.classes());
      Cost peers = measure(FirstProfile::asyncProfiler, seconds);
      cpu.add(ours.cpuMillis(), peers.cpuMillis());
      withCommand.add(ours.cpuMillis() + ours.commandMillis(), peers.cpuMillis());
      memory.add(ours.megabytes(), peers.megabytes());
      ready.add(ours.readyMillis(), peers.readyMillis());
    }
    for (Ratios figure : new Ratios[] {cpu, withCommand, memory, ready}) {
      figure.print("async-profiler");
    }
  }

  private static Cost measure(Tool tool, int seconds) throws Exception {
    Files.deleteIfExists(OUTPUT);
    try (SteadyHost host = SteadyHost.start("working")) {
      Map<String, Double> before = host.otherMillis();
      double resident = host.residentMegabytes();
      int classes = host.classesLoaded();
      double children = SteadyHost.childrenMillis();
      double ready = tool.profile(host.pid(), seconds);
      Thread.sleep(AFTERMATH_MILLIS);
      Map<String, Double> cpu = new TreeMap<>(host.otherMillis());
      before.forEach((kind, used) -> cpu.merge(kind, -used, Double::sum));
      if (!Files.readString(OUTPUT).contains("descend")) {
        throw new IllegalStateException(OUTPUT + " does not show the workload");
      }
      Cost cost =
          new Cost(
              cpu,
              host.residentMegabytes() - resident,
              host.classesLoaded() - classes,
              ready,
              SteadyHost.childrenMillis() - children);
      cpu.put("signal handlers", host.endAndTakeHandlerMillis());
      return cost;
    }
  }

  private static double stackweave(String launcher, String pid, int seconds) throws Exception {
    Process command =
        new ProcessBuilder(launcher, "profile", pid, "-d", seconds + "s", "-o", "" + OUTPUT)
            .start();
    try (BufferedReader messages = command.errorReader()) {
      // The command's first line comes when sampling has begun.
      String first = messages.readLine();
      long began = System.nanoTime();
      if (command.waitFor() != 0) {
        throw new IllegalStateException(first + messages.lines().toList());
      }
      return (System.nanoTime() - began) / 1e6 - 1_000.0 * seconds;
    }
  }

  /** As its own launcher does it, which is native and takes next to no CPU. */
  private static double asyncProfiler(String pid, int seconds) throws Exception {
    String library = Profiler.asyncProfilersLibrary().toString();
    VirtualMachine vm = VirtualMachine.attach(pid);
    try {
      vm.loadAgentPath(library, "start,event=cpu,interval=10ms,cstack=vmx");
      Thread.sleep(1_000L * seconds);
      long ended = System.nanoTime();
      vm.loadAgentPath(library, "stop,flamegraph,file=" + OUTPUT.toAbsolutePath());
      return (System.nanoTime() - ended) / 1e6;
    } finally {
      vm.detach();
    }
  }
}
