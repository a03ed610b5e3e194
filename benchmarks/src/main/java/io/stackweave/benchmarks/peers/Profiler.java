package io.stackweave.benchmarks.peers;

import io.stackweave.CaptureOptions;
import io.stackweave.Stackweave;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import one.profiler.AsyncProfiler;

/** A sampling profiler, driven as its users would. */
interface Profiler {
  /** Starts it. Calling the result stops it, and gives its collapsed stacks. */
  Callable<String> start(String event, int intervalMillis) throws IOException;

  static Profiler of(Stackweave stackweave) {
    return (event, interval) -> {
      long id =
          stackweave.start(
              CaptureOptions.parse("duration=1h event=" + event + " interval=" + interval + "ms"));
      return () -> stackweave.stop(id).render("collapsed");
    };
  }

  static Profiler asyncProfiler() {
    AsyncProfiler profiler = AsyncProfiler.getInstance();
    return (event, interval) -> {
      profiler.execute("start,cstack=vmx,event=" + event + ",interval=" + interval + "ms");
      return () -> {
        profiler.stop();
        return profiler.execute("collapsed,dot");
      };
    };
  }

  /** For other JVMs to load. */
  static Path asyncProfilersLibrary() throws IOException {
    String platform = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "x64";
    Path library = Path.of("benchmarks/target/libasyncProfiler.so").toAbsolutePath();
    try (InputStream in =
        AsyncProfiler.class.getResourceAsStream("/linux-" + platform + "/libasyncProfiler.so")) {
      Files.copy(Objects.requireNonNull(in), library, StandardCopyOption.REPLACE_EXISTING);
    }
    return library;
  }

  /** The sum of the counts on the lines that a test accepts. */
  static long count(String collapsed, Predicate<String> test) {
    return collapsed
        .lines()
        .filter(test)
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
