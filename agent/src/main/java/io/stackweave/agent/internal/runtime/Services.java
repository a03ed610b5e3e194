package io.stackweave.agent.internal.runtime;

import io.stackweave.Settings;
import io.stackweave.Stackweave;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.internal.session.Engines;
import io.stackweave.jmx.JmxBridge;
import io.stackweave.otel.SpanLinks;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import javax.management.MBeanServerFactory;

/** Decides when the agent's {@link Parts} are opened, and lets any thread ask for them. */
final class Services {
  private static final long WATCH_MILLIS = 250;
  private static final long LONGEST_OPENING_SECONDS = 5;

  private enum State {
    WITHOUT_MBEANS,
    PUBLISHED,
    CLOSED
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Settings settings;
  private final Parts parts;
  private volatile State state = State.WITHOUT_MBEANS;

  /** Opens nothing yet. */
  Services(Settings settings, Supplier<List<String>> agentLines) {
    this.settings = settings;
    parts = new Parts(settings, agentLines);
  }

  /** Whether the profiler was opened, and does not work. */
  boolean failed() {
    return parts.failed();
  }

  /** Opens the profiler alone. */
  Stackweave stackweave() {
    return whileOpen(parts::profiler);
  }

  /** Opens what continuous mode needs. */
  void startUnlessTaken() {
    locked(() -> state == State.CLOSED || isTaken() ? parts : parts.exporter());
  }

  /** The profiler that a command should use. */
  Profiler forCommand() {
    return whileOpen(
        () -> {
          // A JVM that had no room for the profiler may have some now.
          if (parts.foundNoRoom()) {
            parts.close();
            state = State.WITHOUT_MBEANS;
          }
          return isTaken()
              ? new MBeanProfiler(settings)
              : new OwnProfiler(parts.profiler(), settings, this::status);
        });
  }

  /** Publishes now if anything could see the MBeans or needs the exporter, and otherwise later. */
  void publishWhenWanted() {
    if (worksUnasked() || jmxIsInUse()) {
      publish();
    } else {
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
          if (state == State.WITHOUT_MBEANS) {
            state = State.PUBLISHED;
            parts.openAll();
          }
          return parts;
        });
  }

  /** A start that is stuck, say behind the dynamic loader's lock, must not keep the JVM alive. */
  void close() {
    state = State.CLOSED;
    try {
      if (lock.tryLock(LONGEST_OPENING_SECONDS, TimeUnit.SECONDS)) {
        try {
          state = State.CLOSED;
          parts.close();
        } finally {
          lock.unlock();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private String status() {
    publish();
    return whileOpen(parts::status);
  }

  /** Whether another copy of Stackweave, or the report of a failed start, has the MBean's name. */
  private boolean isTaken() {
    return !parts.hasProfiler() && jmxIsInUse() && JmxBridge.alreadyRegistered();
  }

  private <T> T whileOpen(Supplier<T> step) {
    return locked(
        () -> {
          if (state == State.CLOSED) {
            throw new IllegalStateException("The JVM is exiting");
          }
          return step.get();
        });
  }

  private <T> T locked(Supplier<T> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }

  private boolean worksUnasked() {
    return Engines.worksUnasked(settings) || settings.text("triggers.rules").isPresent();
  }

  /** A console that connects makes the MBean server, and the JDK has no way to be told of that. */
  private void awaitJmx() {
    try {
      while (state == State.WITHOUT_MBEANS && JdkModules.MBEANS.present()) {
        Thread.sleep(WATCH_MILLIS);
        if (jmxIsInUse()) {
          publish();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      // Nothing may reach the application's handler of uncaught exceptions. "attach" tries again.
    }
  }

  private static boolean jmxIsInUse() {
    return JdkModules.MBEANS.present() && !MBeanServerFactory.findMBeanServer(null).isEmpty();
  }
}
