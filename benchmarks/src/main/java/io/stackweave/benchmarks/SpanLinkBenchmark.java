package io.stackweave.benchmarks;

import com.sun.management.ThreadMXBean;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import io.stackweave.Stackweave;
import io.stackweave.otel.SpanLinks;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The time and the allocation of making a span current and closing its scope, in one JVM without
 * span links and in one with them.
 */
public final class SpanLinkBenchmark {
  private static final int SPANS = 1024;
  private static final int PER_ROUND = 200_000;
  private static final int ROUNDS = 60;

  /** Real scopes outlive what the compiler can see; here too they must not be optimised away. */
  private static final Scope[] ESCAPED = new Scope[1];

  private SpanLinkBenchmark() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length > 0) {
      measure(arguments[0]);
      return;
    }
    for (String links : List.of("off", "on")) {
      new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "--enable-native-access=ALL-UNNAMED",
              "-Dstackweave.span-links=" + links,
              "-cp",
              System.getProperty("java.class.path"),
              SpanLinkBenchmark.class.getName(),
              links)
          .inheritIO()
          .start()
          .waitFor();
    }
  }

  private static void measure(String links) {
    SpanLinks.install();
    try (Stackweave stackweave = Stackweave.open()) {
      if (!stackweave.available() || !SpanLinks.status().startsWith(links)) {
        throw new IllegalStateException(stackweave.status() + "\n" + SpanLinks.status());
      }
      Random random = new Random(1);
      Span[] roots =
          Stream.generate(() -> span(traceId(random), random)).limit(SPANS).toArray(Span[]::new);
      report("links " + links + ", root span ", roots);

      String trace = roots[0].getSpanContext().getTraceId();
      try (Scope unused = roots[0].makeCurrent()) {
        report(
            "links " + links + ", child span",
            Stream.generate(() -> span(trace, random)).limit(SPANS).toArray(Span[]::new));
      }
    }
  }

  private static void report(String label, Span[] spans) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    double[] nanos = new double[ROUNDS];
    long bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
      long allocated = threads.getCurrentThreadAllocatedBytes();
      long start = threads.getCurrentThreadCpuTime();
      round(spans);
      nanos[round] = (double) (threads.getCurrentThreadCpuTime() - start) / PER_ROUND;
      bytes = (threads.getCurrentThreadAllocatedBytes() - allocated) / PER_ROUND;
    }
    Arrays.sort(nanos);
    System.out.printf("%s: %5.1f ns (median), %d bytes%n", label, nanos[ROUNDS / 2], bytes);
  }

  private static void round(Span[] spans) {
    for (int i = 0; i < PER_ROUND; i++) {
      try (Scope scope = spans[i % SPANS].makeCurrent()) {
        ESCAPED[0] = scope;
      }
    }
  }

  private static String traceId(Random random) {
    return TraceId.fromLongs(random.nextLong(), random.nextLong());
  }

  private static Span span(String traceId, Random random) {
    return Span.wrap(
        SpanContext.create(
            traceId,
            SpanId.fromLong(random.nextLong()),
            TraceFlags.getSampled(),
            TraceState.getDefault()));
  }
}
