package io.stackweave.agent.internal.runtime;

import io.stackweave.Exporter;
import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.host.room.ShortageException;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;

/**
 * The profiler, the exporter and the MBeans, each opened when it is first needed and all closed
 * together. For one thread at a time, but for {@link #failed}.
 */
final class Parts {
  /** A literal is one object in the whole JVM, so copies in other class loaders share this lock. */
  private static final Object ONE_COPY = "io.stackweave.agent.opening";

  private final Settings settings;
  private final Supplier<List<String>> agentLines;

  /** In the order of closing. Closing the profiler hands the exporter the last period. */
  private final Deque<Runnable> closers = new ArrayDeque<>();

  private Supplier<String> status = this::statusWithoutMBeans;
  private @Nullable Stackweave profiler;
  private @Nullable Exporter exporter;
  private volatile Outcome outcome = Outcome.NO_FAULT;

  private enum Outcome {
    NO_FAULT,
    NO_ROOM,
    FAILED
  }

  Parts(Settings settings, Supplier<List<String>> agentLines) {
    this.settings = settings;
    this.agentLines = agentLines;
  }

  /** Whether something was opened, and does not work. */
  boolean failed() {
    return outcome != Outcome.NO_FAULT;
  }

  boolean foundNoRoom() {
    return outcome == Outcome.NO_ROOM;
  }

  boolean hasProfiler() {
    return profiler != null;
  }

  /** Opens the profiler alone. It touches neither JMX nor a logger. */
  Stackweave profiler() {
    if (profiler == null) {
      Thread.currentThread().setContextClassLoader(Parts.class.getClassLoader());
      outcome = Outcome.FAILED;
      profiler = Stackweave.open(settings);
      outcome = profiler.available() ? Outcome.NO_FAULT : whyUnavailable();
      closers.addFirst(profiler::close);
    }
    return profiler;
  }

  /** Opens the profiler and the exporter, which is all that continuous mode needs. */
  Exporter exporter() {
    if (exporter == null && !JdkModules.EXPORT.present()) {
      profiler();
      exporter = CaptureExporter.none("off: " + JdkModules.EXPORT.complaint());
    } else if (exporter == null) {
      startLogging();
      ProfileExporter created = ProfileExporter.create(profiler(), settings);
      closers.addLast(created::close);
      exporter = created;
    }
    return exporter;
  }

  /** Opens everything, unless another copy of Stackweave is at work in this JVM. */
  void openAll() {
    startLogging();
    if (!JdkModules.MBEANS.present()) {
      SpanLinks.install(settings);
      exporter();
      return;
    }
    withApplicationLoader(ManagementFactory::getPlatformMBeanServer);
    synchronized (ONE_COPY) {
      try {
        if (!JmxBridge.alreadyRegistered()) {
          SpanLinks.install(settings);
          CaptureExporter shown = CaptureExporter.of(exporter(), agentLines);
          JmxBridge bridge = JmxBridge.start(profiler(), settings, shown);
          closers.addFirst(bridge::close);
          status = bridge::status;
        }
      } catch (RuntimeException | LinkageError e) {
        outcome = Outcome.FAILED;
        close();
        closers.add(FailedStart.register(e, agentLines)::unregister);
      }
    }
  }

  String status() {
    return status.get();
  }

  void close() {
    while (!closers.isEmpty()) {
      closers.removeFirst().run();
    }
    profiler = null;
    exporter = null;
    status = this::statusWithoutMBeans;
  }

  private String statusWithoutMBeans() {
    List<String> lines = new ArrayList<>(List.of(profiler().status()));
    lines.add("Export: " + exporter().status());
    if (!JdkModules.MBEANS.present()) {
      lines.add("MBeans and triggers: off: " + JdkModules.MBEANS.complaint());
    }
    lines.addAll(agentLines.get());
    return String.join("\n", lines);
  }

  private static Outcome whyUnavailable() {
    try {
      Needs.OPENING.require();
      return Outcome.FAILED;
    } catch (ShortageException e) {
      return Outcome.NO_ROOM;
    }
  }

  private static void startLogging() {
    if (JdkModules.has("java.logging")) {
      withApplicationLoader(LogManager::getLogManager);
    }
  }

  /** For what looks for the application's classes in the context loader. */
  private static void withApplicationLoader(Runnable start) {
    Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
    try {
      start.run();
    } finally {
      Thread.currentThread().setContextClassLoader(Parts.class.getClassLoader());
    }
  }
}
