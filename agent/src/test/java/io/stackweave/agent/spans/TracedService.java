package io.stackweave.agent.spans;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.logging.LogManager;
import javax.management.ObjectName;

/**
 * An application whose spans change every millisecond. Each method of {@link Work} runs only in a
 * span of its own name, so a sample's stack says which span it must have.
 */
public final class TracedService {
  private static final int REQUESTS = 250;

  private final Tracer tracer = GlobalOpenTelemetry.getTracer("test");
  private final ExecutorService pool;

  private TracedService() throws ReflectiveOperationException {
    pool =
        Context.taskWrapping(
            Runtime.version().feature() < 21
                ? Executors.newFixedThreadPool(2)
                : (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
  }

  /** Takes the set-up: AGENT, LIBRARY, EXTENSION or BOTH. */
  public static void main(String[] setUp) throws Exception {
    System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
    System.out.println("Log manager: " + LogManager.getLogManager().getClass().getSimpleName());
    if (setUp[0].equals("LIBRARY")) {
      Library.run();
      return;
    }
    if (setUp[0].equals("AGENT")) {
      Sdk.start();
    }
    TracedService service = new TracedService();
    // Before Stackweave's start delay has passed.
    Context.root().wrap(() -> {}).run();
    ObjectName profiler = new ObjectName("stackweave:type=Profiler");
    while (!ManagementFactory.getPlatformMBeanServer().isRegistered(profiler)) {
      Thread.sleep(20);
    }
    service.serve();
    System.out.println(ManagementFactory.getPlatformMBeanServer().getAttribute(profiler, "Status"));
    System.exit(0);
  }

  private void serve() throws Exception {
    for (int i = 0; i < REQUESTS; i++) {
      inSpan("request", this::request);
      Work.untraced();
    }
    pool.shutdown();
  }

  private void request() {
    inSpan("parse", Work::parse);
    Work.request();
    inSpan(
        "store",
        () -> {
          inSpan("index", Work::index);
          Work.store();
        });
    Work.audit();
    Future<?> left = pool.submit(() -> inSpan("left", Work::left));
    Future<?> right =
        pool.submit(
            () -> {
              inSpan("right", Work::right);
              Work.inherited();
            });
    try {
      left.get();
      right.get();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private void inSpan(String name, Runnable work) {
    Span span =
        tracer
            .spanBuilder(name)
            .setAttribute("thread.id", Thread.currentThread().getId())
            .startSpan();
    try (Scope unused = span.makeCurrent()) {
      work.run();
    } finally {
      span.end();
    }
  }

  /** What the samples land in. */
  @SuppressWarnings("ThreadPriorityCheck") // A yield unmounts a virtual thread.
  static final class Work {
    static void request() {
      spin();
    }

    static void parse() {
      spin();
    }

    static void store() {
      spin();
    }

    static void index() {
      spin();
    }

    /** In the request's span, unless the OpenTelemetry Java agent gives it one. */
    static void audit() {
      spin();
    }

    /** Yields, so that virtual threads change carriers inside their spans. */
    static void left() {
      Thread.yield();
      spin();
    }

    static void right() {
      Thread.yield();
      spin();
    }

    /** In the request's span, on the pool. */
    static void inherited() {
      spin();
    }

    static void untraced() {
      spin();
    }

    private static void spin() {
      long end = System.nanoTime() + 1_000_000;
      while (System.nanoTime() < end) {
        Thread.onSpinWait();
      }
    }
  }

  public static final class OwnLogManager extends LogManager {}

  /** Apart, as the other set-ups do not have these classes. */
  private static final class Sdk {
    static void start() {
      AutoConfiguredOpenTelemetrySdk.builder()
          .addResourceCustomizer(
              (resource, config) -> resource.toBuilder().put("only.the.sdk.knows", 7).build())
          .setResultAsGlobal()
          .build();
    }
  }

  private static final class Library {
    static void run() throws Exception {
      SpanLinks.install();
      Sdk.start();
      Stackweave stackweave = Stackweave.open();
      ProfileExporter exporter = ProfileExporter.create(stackweave, Settings.fromEnvironment());
      new TracedService().serve();
      stackweave.close();
      exporter.close();
      System.out.println("Span links: " + SpanLinks.status());
    }
  }
}
