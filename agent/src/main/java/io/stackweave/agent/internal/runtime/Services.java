package io.stackweave.agent.internal.runtime;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.internal.host.room.Needs;
import io.stackweave.internal.host.room.ShortageException;
import io.stackweave.jmx.CaptureExporter;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.otel.ProfileExporter;
import io.stackweave.otel.SpanLinks;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import javax.management.MBeanServerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The profiler, the exporter and the MBeans, each opened when it is first needed and all closed
 * together. A command needs the profiler alone, and JMX would double what it costs the application.
 */
final class Services {
  /** A literal is one object in the whole JVM, so copies in other class loaders share this lock. */
  private static final Object ONE_COPY = "io.stackweave.agent.opening";

  private static final long WATCH_MILLIS = 250;
  private static final long LONGEST_OPENING_SECONDS = 5;

  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicBoolean watching = new AtomicBoolean();
  private final Settings settings;
  private final Supplier<List<String>> agentLines;
  private @Nullable Stackweave stackweave;
  private @Nullable ProfileExporter exporter;
  private @Nullable JmxBridge bridge;
  private @Nullable FailedStart failure;
  private boolean wasShort;
  private volatile boolean published;
  private volatile boolean failed;
  private volatile boolean closed;

  /** Opens nothing yet. */
  Services(Settings settings, Supplier<List<String>> agentLines) {
    this.settings = settings;
    this.agentLines = agentLines;
  }

  /** Whether the profiler was opened, and does not work. */
  boolean failed() {
    return failed;
  }

  /** Opens the profiler alone. It touches neither JMX nor a logger. */
  Stackweave stackweave() {
    return locked(this::openProfiler);
  }

  /** Opens the profiler and the exporter, which is all that continuous mode needs. */
  void startUnlessTaken() {
    locked(
        () -> {
          if (!closed && !(jmxIsInUse() && JmxBridge.alreadyRegistered())) {
            openProfiler();
            openExporter();
          }
        });
  }

  /** The profiler that a command should use. */
  Profiler forCommand() {
    locked(this::forgetShortage);
    publishWhenWanted();
    return locked(
        () ->
            failure != null || (stackweave == null && jmxIsInUse() && JmxBridge.alreadyRegistered())
                ? new MBeanProfiler()
                : new OwnProfiler(openProfiler(), settings, () -> locked(this::status)));
  }

  /** Publishes now if anything could see the MBeans or needs the exporter, and otherwise later. */
  void publishWhenWanted() {
    if (worksUnasked() || jmxIsInUse()) {
      publish();
    } else if (!watching.getAndSet(true)) {
      SpanLinks.install(settings);
      Thread watcher = new Thread(this::awaitJmx, "stackweave-jmx");
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  /** Opens everything, unless another copy of Stackweave is at work in this JVM. */
  void publish() {
    locked(
        () -> {
          if (!published && !closed) {
            published = true;
            openAll();
          }
        });
  }

  /** A start that is stuck, say behind the dynamic loader's lock, must not keep the JVM alive. */
  void close() {
    closed = true;
    try {
      if (lock.tryLock(LONGEST_OPENING_SECONDS, TimeUnit.SECONDS)) {
        try {
          closeAll();
        } finally {
          lock.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Stackweave openProfiler() {
    if (stackweave == null) {
      if (closed) {
        throw new IllegalStateException("The JVM is exiting");
      }
      Thread.currentThread().setContextClassLoader(Services.class.getClassLoader());
      failed = true;
      stackweave = Stackweave.open(settings);
      failed = !stackweave.available();
      wasShort = failed && isShort();
    }
    return stackweave;
  }

  /** A JVM that had no room for the profiler may have some now. */
  private void forgetShortage() {
    if (wasShort && !closed) {
      closeAll();
      stackweave = null;
      exporter = null;
      bridge = null;
      wasShort = failed = published = false;
    }
  }

  private static boolean isShort() {
    try {
      Needs.OPENING.require();
      return false;
    } catch (ShortageException e) {
      return true;
    }
  }

  private void openExporter() {
    if (exporter == null && JdkModules.EXPORT.present()) {
      startLogging();
      exporter = ProfileExporter.create(openProfiler(), settings);
    }
  }

  private void openAll() {
    startLogging();
    if (!JdkModules.MBEANS.present()) {
      SpanLinks.install(settings);
      openProfiler();
      openExporter();
      return;
    }
    withApplicationLoader(ManagementFactory::getPlatformMBeanServer);
    synchronized (ONE_COPY) {
      try {
        if (!JmxBridge.alreadyRegistered()) {
          SpanLinks.install(settings);
          openExporter();
          bridge = JmxBridge.start(openProfiler(), settings, bridgedExporter());
        }
      } catch (RuntimeException | LinkageError e) {
        failed = true;
        closeAll();
        failure = FailedStart.register(e, agentLines);
      }
    }
  }

  private <T> T locked(Supplier<T> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }

  private void locked(Runnable step) {
    lock.lock();
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }

  /** The exporter comes last, since closing the profiler hands it the last period. */
  private void closeAll() {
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

  private String status() {
    publish();
    if (bridge != null) {
      return bridge.status();
    }
    List<String> lines = new ArrayList<>(List.of(openProfiler().status()));
    lines.add("Export: " + (exporter == null ? noExport() : exporter.status()));
    if (!JdkModules.MBEANS.present()) {
      lines.add("MBeans and triggers: off: " + JdkModules.MBEANS.complaint());
    }
    lines.addAll(agentLines.get());
    return String.join("\n", lines);
  }

  private CaptureExporter bridgedExporter() {
    return CaptureExporter.of(
        exporter == null ? CaptureExporter.none(noExport()) : exporter, agentLines);
  }

  private static String noExport() {
    return "off: " + JdkModules.EXPORT.complaint();
  }

  private boolean worksUnasked() {
    return settings.text("continuous.enabled").isPresent()
        || settings.text("stall.threshold").isPresent()
        || settings.text("triggers.rules").isPresent();
  }

  /** A console that connects makes the MBean server, and the JDK has no way to be told of that. */
  private void awaitJmx() {
    try {
      while (!published && !closed && JdkModules.MBEANS.present()) {
        Thread.sleep(WATCH_MILLIS);
        if (jmxIsInUse()) {
          publish();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      // Nothing may reach the application's handler of uncaught exceptions. A command tries again.
      watching.set(false);
    }
  }

  private static boolean jmxIsInUse() {
    return JdkModules.MBEANS.present() && !MBeanServerFactory.findMBeanServer(null).isEmpty();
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
      Thread.currentThread().setContextClassLoader(Services.class.getClassLoader());
    }
  }
}
