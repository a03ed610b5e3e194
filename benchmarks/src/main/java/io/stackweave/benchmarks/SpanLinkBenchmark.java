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
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The time and the allocation of making a span current and closing its scope. A hook cannot be
 * taken out again, so two copies of the API, with and without it, take turns in one JVM.
 */
public final class SpanLinkBenchmark {
  private static final int SPANS = 1024;
  private static final int PER_ROUND = 50_000;
  private static final int WARM_ROUNDS = 200;
  private static final int ROUNDS = 2_001;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private SpanLinkBenchmark() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    Consumer<Boolean> plain = isolated(false);
    Consumer<Boolean> linked = isolated(true);
    for (int round = 0; round < WARM_ROUNDS; round++) {
      plain.accept(round % 2 == 0);
      linked.accept(round % 2 == 0);
    }
    compare("root", () -> plain.accept(false), () -> linked.accept(false));
    compare("child", () -> plain.accept(true), () -> linked.accept(true));
  }

  private static void compare(String kind, Runnable plain, Runnable linked) {
    LongSupplier clock = THREADS::getCurrentThreadCpuTime;
    LongSupplier allocated = THREADS::getCurrentThreadAllocatedBytes;
    double[] without = new double[ROUNDS];
    double[] with = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      without[round] = perSpan(clock, plain);
      with[round] = perSpan(clock, linked);
    }
    // On a shared host, both take twice as long while a neighbour uses the other half of the core.
    Arrays.sort(without);
    Arrays.sort(with);
    System.out.printf(
        Locale.ROOT,
        "  A %s span: %.0f ns more than %.0f at the fastest twentieth of the rounds, %.0f more than"
            + " %.0f at the median, and %.0f bytes more%n",
        kind,
        with[ROUNDS / 20] - without[ROUNDS / 20],
        without[ROUNDS / 20],
        with[ROUNDS / 2] - without[ROUNDS / 2],
        without[ROUNDS / 2],
        perSpan(allocated, linked) - perSpan(allocated, plain));
  }

  private static double perSpan(LongSupplier meter, Runnable round) {
    long before = meter.getAsLong();
    round.run();
    return (double) (meter.getAsLong() - before) / PER_ROUND;
  }

  @SuppressWarnings("unchecked") // It is a Round, of another class loader.
  private static Consumer<Boolean> isolated(boolean links)
      throws IOException, ReflectiveOperationException {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return (Consumer<Boolean>)
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())
            .loadClass(Round.class.getName())
            .getConstructor(boolean.class)
            .newInstance(links);
  }

  /** Makes many spans current, one after the other: children of one span if asked, or roots. */
  public static final class Round implements Consumer<Boolean> {
    private final Random random = new Random(1);
    private final Span[] roots;
    private final Span[] children;

    /** Real scopes outlive what the compiler can see; here too they must not be optimised away. */
    private final Scope[] escaped = new Scope[1];

    public Round(boolean links) {
      if (links) {
        SpanLinks.install();
        // The probe stays once it is loaded, and spans are published to it from then on.
        try (Stackweave stackweave = Stackweave.open()) {
          if (!stackweave.available() || !SpanLinks.status().equals("on")) {
            throw new IllegalStateException(stackweave.status() + "\n" + SpanLinks.status());
          }
        }
      }
      roots = spans(() -> TraceId.fromLongs(random.nextLong(), random.nextLong()));
      children = spans(roots[0].getSpanContext()::getTraceId);
    }

    @Override
    public void accept(Boolean nested) {
      try (Scope unused = nested ? roots[0].makeCurrent() : Scope.noop()) {
        makeCurrent(nested ? children : roots);
      }
    }

    private void makeCurrent(Span[] spans) {
      for (int i = 0; i < PER_ROUND; i++) {
        try (Scope scope = spans[i % SPANS].makeCurrent()) {
          escaped[0] = scope;
        }
      }
    }

    private Span[] spans(Supplier<String> traceIds) {
      return Stream.generate(traceIds).limit(SPANS).map(this::span).toArray(Span[]::new);
    }

    private Span span(String traceId) {
      String id = SpanId.fromLong(random.nextLong());
      return Span.wrap(
          SpanContext.create(traceId, id, TraceFlags.getSampled(), TraceState.getDefault()));
    }
  }
}
