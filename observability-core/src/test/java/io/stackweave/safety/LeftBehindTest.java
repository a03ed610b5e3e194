package io.stackweave.safety;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.Unit;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.logging.LogManager;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;

/** What stays changed in a JVM that has used every event is what the manual lists, and no more. */
class LeftBehindTest {
  /** Each change, and the words that the manual has for it. */
  private static final Map<String, String> LISTED =
      Map.of(
          "library libstackweave-probe.so", "`libstackweave-probe.so`",
          "library jna", "JNA's library",
          "status SigCgt", "signal handler",
          "flag DebugNonSafepoints", "`DebugNonSafepoints`",
          "property jna.loaded", "`jna.loaded`",
          "property jna.platform.library.path", "`jna.platform.library.path`",
          "property jnidispatch.path", "`jnidispatch.path`",
          "LogManager", "`LogManager`");

  @Test
  void itIsWhatTheManualLists() throws IOException {
    // Not Jdk.java, which enables native access.
    try (Child host =
        Command.of(Jdk.JDK25.tool("java"), "-XX:+UnlockDiagnosticVMOptions", "-Xmx256m")
            .with("-cp", System.getProperty("java.class.path"), Host.class.getName())
            .start()) {
      assertThat(host.awaitSuccess().lines()).containsExactlyInAnyOrderElementsOf(LISTED.keySet());
      assertThat(host.err()).containsOnlyOnce("WARNING: A restricted method");
    }
    String manual = Files.readString(Oracles.projectRoot().resolve("docs/reference/safety.md"));
    assertThat(manual.split("## What stays changed", -1)[1].split("\n## ", -1)[0])
        .contains(LISTED.values());
  }

  /** Prints what has changed. */
  public static final class Host {
    public static void main(String[] arguments) throws Exception {
      state();
      Map<String, String> before = state();
      try (Stackweave stackweave =
          Stackweave.open(Settings.empty().with("symbols.path", "/nonexistent"))) {
        for (Event event : Event.values()) {
          CaptureOptions options = CaptureOptions.of(event);
          if (event == Event.SNAPSHOT) {
            stackweave.snapshot("");
          } else if (event == Event.RETAINED) {
            stackweave.await(stackweave.start(options));
          } else if (event.unit() != Unit.EVENTS) {
            // KernelCountersIT looks at the counters, which not every machine has.
            stackweave.stop(stackweave.start(options.withDuration(Duration.ofMinutes(1))));
          }
        }
      }
      Set<String> changes = changesSince(before);
      // Threads take a moment to end.
      for (int look = 0; look < 100 && changes.toString().contains("thread "); look++) {
        Thread.sleep(100);
        changes = changesSince(before);
      }
      System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
      if (!(LogManager.getLogManager() instanceof OwnLogManager)) {
        changes.add("LogManager");
      }
      changes.forEach(System.out::println);
    }

    private static Set<String> changesSince(Map<String, String> before) throws Exception {
      Map<String, String> after = state();
      Set<String> changes = new TreeSet<>(before.keySet());
      changes.addAll(after.keySet());
      changes.removeIf(
          name -> before.containsKey(name) && before.get(name).equals(after.get(name)));
      return changes;
    }

    private static Map<String, String> state() throws Exception {
      Map<String, String> state = new TreeMap<>();
      System.getProperties().forEach((name, value) -> state.put("property " + name, "" + value));
      Object access =
          Module.class.getMethod("isNativeAccessEnabled").invoke(Host.class.getModule());
      state.put("native access", "" + access);
      state.put("MBean servers", "" + MBeanServerFactory.findMBeanServer(null).size());
      state.put("exception handler", "" + Thread.getDefaultUncaughtExceptionHandler());
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      state.put("contention monitoring", "" + threads.isThreadContentionMonitoringEnabled());
      HotSpotDiagnosticMXBean vm =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      vm.getDiagnosticOptions()
          .forEach(flag -> state.put("flag " + flag.getName(), flag.getValue()));
      state.put("flag DebugNonSafepoints", vm.getVMOption("DebugNonSafepoints").getValue());
      for (String file : List.of("limits", "timers", "coredump_filter", "oom_score_adj")) {
        Path path = Path.of("/proc/self", file);
        state.put(file, Files.exists(path) ? Files.readString(path) : "");
      }
      for (String line : Files.readAllLines(Path.of("/proc/thread-self/status"))) {
        if (line.matches("(SigBlk|SigIgn|SigCgt|Umask|TracerPid|Cpus_allowed|NoNewPrivs):.*")) {
          state.put("status " + line.split(":", -1)[0], line);
        }
      }
      for (String line : Files.readAllLines(Path.of("/proc/self/maps"))) {
        // The system's and the JDK's own come and go as any program needs them.
        if (line.matches(".* r-xp .*(stackweave|jna|/tmp/).*")
            && !line.contains(System.getProperty("java.home"))) {
          String name = line.replaceAll(".*/| \\(deleted\\)", "");
          // JNA unpacks itself under a random name, and its libffi maps a page of stubs.
          state.put("library " + (name.matches("(jna|ffi).*") ? "jna" : name), "");
        }
      }
      for (File task : new File("/proc/self/task").listFiles()) {
        String name = readIfThere(task.toPath().resolve("comm")).strip();
        if (name.startsWith("stackweave")) {
          state.put("thread " + name, "");
        }
      }
      for (File descriptor : new File("/proc/self/fd").listFiles()) {
        String target = descriptor.getCanonicalFile().getName();
        if (!target.matches("\\d+|.*\\.jar|u?random|modules")) {
          state.put("descriptor " + target, "");
        }
      }
      return state;
    }

    private static String readIfThere(Path file) {
      try {
        return Files.readString(file);
      } catch (IOException ended) {
        return "";
      }
    }
  }

  public static final class OwnLogManager extends LogManager {}
}
