package io.stackweave.benchmarks;

import io.stackweave.Capture;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.symbols.nativecode.NativeSymbols;
import io.stackweave.internal.target.CodeMapping;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.LoadedModule;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.ProcessFacts;
import io.stackweave.testing.Command;
import io.stackweave.testing.Oracles;
import io.stackweave.testing.ThisMachine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.ThreadMXBean;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/**
 * The first dump of the native-work example on a JRE with debug files, the first one with all its
 * lines, and a cached lookup. It needs the example's jar, and the JRE that {@code
 * .ci/oracles/symbols.sh} unpacks.
 */
public final class NativeSymbolsBenchmark {
  private static final double MEGABYTE = 1 << 20;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final int ADDRESSES = 4096;
  private static final int LOOKUPS = 2_000_000;

  private NativeSymbolsBenchmark() {}

  public static void main(String[] arguments)
      throws IOException, ReflectiveOperationException, InterruptedException {
    if (arguments.length > 0) {
      // The example's threads would keep a failed run alive.
      Thread.currentThread()
          .setUncaughtExceptionHandler(
              (thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
              });
      firstDump(Path.of(arguments[0]));
      System.exit(0);
    }
    cachedLookup();
    Path jre = Oracles.cacheDirectory().resolve("debug-jre");
    Path root = Path.of(System.getProperty("project.root", "."));
    // With a small young generation, less of the heap's peak is garbage. But each of its many
    // collections waits for the example to leave zstd, so time is taken from the usual heap.
    for (List<String> heap : List.of(List.of("-Xmx1g"), List.of("-Xmx1g", "-Xmn8m"))) {
      System.out.println(heap.size() == 1 ? "For time: " + heap : "For heap: " + heap);
      System.out.print(
          Command.of(ThisMachine.DEBUG_JRE.resolve("bin/java"))
              .with(heap.toArray())
              .with("-Dstackweave.symbols.path=" + jre.resolve("usr/lib/debug") + ":/usr/lib/debug")
              .with(
                  "-cp",
                  System.getProperty("java.class.path"),
                  NativeSymbolsBenchmark.class.getName())
              .with(root.resolve("examples/native-work/target/stackweave-example-native-work.jar"))
              .run());
    }
  }

  private static void firstDump(Path exampleJar)
      throws IOException, ReflectiveOperationException, InterruptedException {
    new URLClassLoader(new URL[] {exampleJar.toUri().toURL()})
        .loadClass("io.stackweave.examples.nativework.NativeWork")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[0]);
    List<MemoryPoolMXBean> pools =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();
    try (Stackweave stackweave = Stackweave.open()) {
      pools.forEach(MemoryPoolMXBean::resetPeakUsage);
      double cpu = cpuSeconds("main|stackweave-.*");
      long start = System.nanoTime();
      Capture capture = stackweave.snapshot("");
      report("first dump", capture, start, pools);
      System.out.printf(
          "  CPU time: %.2f s, of which naming %.2f s%n",
          cpuSeconds("main|stackweave-(?!lines).*") - cpu, cpuSeconds("stackweave-symbols"));
      while (capture.notes().toString().contains("still loading")) {
        for (Thread thread : threads("stackweave-lines")) {
          thread.join();
        }
        capture = stackweave.snapshot("");
      }
      report("lines complete", capture, start, pools);
      start = System.nanoTime();
      stackweave.snapshot("").render("text");
      System.out.printf("next dump: %.2f s%n", (System.nanoTime() - start) / 1e9);
      Diagnostics.of(stackweave).symbolCaches().modules().stream()
          .filter(module -> module.name().equals("libjvm.so"))
          .forEach(
              module -> System.out.println("libjvm: " + module.source() + " " + module.problem()));
    }
  }

  private static void report(
      String title, Capture capture, long start, List<MemoryPoolMXBean> pools) {
    String dump = capture.render("text");
    double seconds = (System.nanoTime() - start) / 1e9;
    long peak = pools.stream().mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
    System.out.printf(
        "%s: after %.2f s, %d inlined frames, the whole heap at most %.0f MB%n",
        title,
        seconds,
        dump.lines().filter(line -> line.contains("[inlined]")).count(),
        peak / MEGABYTE);
    capture.notes().forEach(note -> System.out.println("  " + note));
  }

  private static double cpuSeconds(String pattern) {
    return threads(pattern).stream()
            .mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId()))
            .sum()
        / 1e9;
  }

  private static List<Thread> threads(String pattern) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches(pattern))
        .toList();
  }

  private static void cachedLookup() {
    Probe probe = Probe.load(Settings.empty());
    CodeMapping code =
        CodeMapping.parse(ProcessFacts.ownMaps()).stream()
            .filter(mapping -> mapping.path().endsWith("/libjvm.so"))
            .findFirst()
            .orElseThrow();
    Image image = Image.read(new Memory(probe.memory()), code.header());
    LoadedModule module =
        new LoadedModule(
            1,
            code.path(),
            code.inode(),
            code.header(),
            image.bias(),
            code.start(),
            code.limit(),
            code.fileOffset(),
            image.buildId(),
            probe.memory());
    long[] addresses =
        new Random(1).longs(ADDRESSES, code.start(), code.limit()).sorted().toArray();
    try (NativeSymbols symbols = new NativeSymbols(Settings.empty(), 64 << 20, probe::demangle)) {
      double best = Double.MAX_VALUE;
      long frames = 0;
      for (int round = 0; round < 8; round++) {
        long start = THREADS.getCurrentThreadCpuTime();
        for (int i = 0; i < LOOKUPS; i++) {
          frames += symbols.frames(module, addresses[i % ADDRESSES], 0).size();
        }
        best = Math.min(best, (double) (THREADS.getCurrentThreadCpuTime() - start) / LOOKUPS);
      }
      System.out.printf(
          "cached lookup: %.0f ns (%d addresses, %d frames)%n", best, ADDRESSES, frames);
    }
  }
}
