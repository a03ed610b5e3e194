package io.stackweave.benchmarks.peers;

import io.stackweave.Stackweave;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The share of whole stacks, from a cold JIT. The arguments are the tool and the workload. */
public final class Wholeness {
  private static final long SECONDS = 10;

  /** Each tool's marks for frames that it could not find. */
  private static final Pattern BROKEN =
      Pattern.compile(
          "\\[gap:"
              + " |(^|;)\\[?(break_|unknown|not_walkable|no_Java_frame|jvmtiError|stale_jmethodID)");

  private static final Pattern ROOT =
      Pattern.compile(
          "^([^;]*;){0,2}_*(start_thread|clone3?|thread_native_entry|ThreadJavaMain)[; ]");

  private Wholeness() {}

  @SuppressWarnings("try") // The workload only has to run.
  public static void main(String[] arguments) throws Exception {
    Callable<String> running =
        (arguments[0].equals("stackweave")
                ? Profiler.of(Stackweave.open())
                : Profiler.asyncProfiler())
            .start("cpu", 4);
    String collapsed;
    try (AutoCloseable workload = Workloads.inBackground(Workloads.named(arguments[1]))) {
      Thread.sleep(SECONDS * 1000);
      collapsed = running.call();
    }
    Predicate<String> whole = line -> ROOT.matcher(line).find() && !BROKEN.matcher(line).find();
    long all = Profiler.count(collapsed, line -> true);
    System.out.printf(
        Locale.ROOT,
        "  %s on %s: %.2f%% of %d samples whole%n",
        arguments[0],
        arguments[1],
        100.0 * Profiler.count(collapsed, whole) / all,
        all);
    if (Boolean.getBoolean("verbose")) {
      collapsed
          .lines()
          .filter(whole.negate())
          .limit(20)
          .forEach(
              line ->
                  System.out.println("    ..." + line.substring(Math.max(0, line.length() - 200))));
    }
  }
}
