package io.stackweave.benchmarks;

import com.sun.management.ThreadMXBean;
import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Writes and reads OTF2 archives of growing size, with one call tree. Allocation bounds the memory
 * from above; run it with a small heap, such as {@code -Xmx128m}, to see that little of it is kept.
 */
public final class Otf2Benchmark {
  private static final int THREADS = 50;
  private static final int CONTEXTS = 20_000;
  private static final int FRAMES = 2_000;
  private static final int ROUNDS = 3;
  private static final long PERIOD = 10_000_000;
  private static final ThreadMXBean THREAD = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private interface Work {
    void run() throws IOException;
  }

  private record Cost(double millis, double megabytes) {}

  private Otf2Benchmark() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("stackweave-otf2");
    try {
      Otf2Archive.readCapture(capture(250_000).save("otf2", folder)); // Warms the JIT up.
      System.out.println("  samples  file MB  write ms  allocated MB  read ms  allocated MB");
      for (int samples : new int[] {125_000, 250_000, 500_000, 1_000_000}) {
        measure(capture(samples), folder);
      }
    } finally {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private static void measure(Capture capture, Path folder) throws IOException {
    Path anchor = capture.save("otf2", folder);
    if (!Otf2Archive.readCapture(anchor).equals(capture)) {
      throw new IllegalStateException("The archive did not read back equal");
    }
    Cost write = best(() -> capture.save("otf2", folder));
    Cost read = best(() -> Otf2Archive.readCapture(anchor));
    long bytes;
    try (Stream<Path> files = Files.walk(anchor.resolveSibling("."))) {
      bytes = files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
    System.out.printf(
        Locale.ROOT,
        "%9d %8.1f %9.0f %13.1f %8.0f %13.1f%n",
        capture.count(),
        bytes / 1e6,
        write.millis(),
        write.megabytes(),
        read.millis(),
        read.megabytes());
  }

  private static Cost best(Work work) throws IOException {
    Cost best = new Cost(Double.MAX_VALUE, 0);
    for (int round = 0; round < ROUNDS; round++) {
      long allocated = THREAD.getCurrentThreadAllocatedBytes();
      long start = System.nanoTime();
      work.run();
      double millis = (System.nanoTime() - start) / 1e6;
      if (millis < best.millis()) {
        best = new Cost(millis, (THREAD.getCurrentThreadAllocatedBytes() - allocated) / 1e6);
      }
    }
    return best;
  }

  private static Capture capture(int count) {
    Random random = new Random(1);
    Definitions.Builder definitions = new Definitions.Builder();
    for (int id = 0; id < THREADS; id++) {
      definitions.location(new Location("worker-" + id, 100 + id, 1 + id, true, 5, -1, Map.of()));
    }
    for (int id = 0; id < FRAMES; id++) {
      Region method = Region.named("app.Service" + id / 10 + ".method" + id % 10);
      SourceCodeLocation source = new SourceCodeLocation("Service" + id / 10 + ".java", 1 + id);
      definitions.frame(new Frame(method, source, FrameKind.COMPILED, false, id % 100, 4, 0));
    }
    int contexts = 1 + definitions.context(Definitions.NO_CONTEXT, 0);
    while (contexts < CONTEXTS) {
      int parent = contexts - 1 - random.nextInt(Math.min(contexts, 400));
      contexts = Math.max(contexts, 1 + definitions.context(parent, random.nextInt(FRAMES)));
    }
    Samples samples = new Samples();
    for (int i = 0; i < count; i++) {
      long time = i / THREADS * PERIOD;
      samples.append(time, i % THREADS, random.nextInt(CONTEXTS), 1, ThreadState.RUNNABLE);
    }
    InterruptGenerator generator = new InterruptGenerator(Event.WALL, PERIOD);
    Header header =
        new Header(1, generator, 0, count / THREADS * PERIOD, 0, -1, "", List.of(), "", 1, "");
    return new RecordedCapture(new Recording(header, definitions.build(), samples));
  }
}
