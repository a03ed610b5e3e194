package io.stackweave.agent.internal.runtime;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;

/** The profiler, the exporter and the MBeans, opened and closed together. */
final class Services {
  /** A literal is one object in the whole JVM, so copies in other class loaders share this lock. */
  private static final Object ONE_COPY = "io.stackweave.agent.opening";

  private @Nullable Stackweave stackweave;
  private @Nullable ProfileExporter exporter;
  private @Nullable JmxBridge bridge;
  private @Nullable FailedStart failure;

  private Services() {}

  /** Opens nothing if another copy of Stackweave is at work in this JVM. */
  static Services open(Settings settings, Supplier<List<String>> statusLines) {
    // These two look for the application's classes in the context loader, so they come first.
    ManagementFactory.getPlatformMBeanServer();
    LogManager.getLogManager();
    Thread.currentThread().setContextClassLoader(Services.class.getClassLoader());

    Services services = new Services();
    synchronized (ONE_COPY) {
      try {
        if (!JmxBridge.alreadyRegistered()) {
          services.wire(settings, statusLines);
        }
      } catch (RuntimeException | LinkageError e) {
        services.close();
        services.failure = FailedStart.register(e, statusLines);
      }
    }
    return services;
  }

  boolean available() {
    return failure == null && (stackweave == null || stackweave.available());
  }

  /** The exporter comes last, since closing the profiler hands it the last period. */
  void close() {
    if (bridge != null) {
      bridge.close();
    }
    if (stackweave != null) {
      stackweave.close();
    }
    if (exporter != null) {
      exporter.close();
    }
    if (failure != null) {
      failure.unregister();
    }
  }

  private void wire(Settings settings, Supplier<List<String>> statusLines) {
    SpanLinks.install(settings);
    stackweave = Stackweave.open(settings);
    exporter = ProfileExporter.create(stackweave, settings);
    bridge = JmxBridge.start(stackweave, settings, CaptureExporter.of(exporter, statusLines));
  }
}
