package io.stackweave.jmx.internal.beans;

import io.stackweave.Exporter;
import io.stackweave.Stackweave;
import io.stackweave.internal.bridge.Diagnostics;
import io.stackweave.jmx.internal.triggers.Triggers;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Supplier;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.MBeanServer;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * The MBeans' place on the platform server. Copies of Stackweave share no class, so the Profiler's
 * name is their lock: it is registered first and unregistered last.
 */
public final class Registration {
  private static final ObjectName PROFILER = name("Profiler");
  private static final ObjectName TRIGGERS = name("Triggers");

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final Deque<Runnable> undo = new ArrayDeque<>();
  private volatile boolean owner;
  private volatile @Nullable String problem;

  public static boolean taken() {
    return ManagementFactory.getPlatformMBeanServer().isRegistered(PROFILER);
  }

  public synchronized void open(
      Stackweave stackweave, Exporter exporter, Triggers triggers, Supplier<String> status) {
    try {
      AnnouncingBean profiler =
          new AnnouncingBean(
              new ProfilerBean(stackweave, triggers.diagnoser(), exporter, status), PROFILER);
      triggers.diagnoser().addListener(profiler::diagnosed);
      register(PROFILER, profiler);
      owner = true;
      stackweave.addListener(profiler);
      undo.push(() -> stackweave.removeListener(profiler));
      SymbolCacheBean symbols = new SymbolCacheBean(Diagnostics.of(stackweave)::symbolCaches);
      register(name("SymbolCache"), new ConsoleBean(symbols, SymbolCacheMXBean.class));
      register(name("Exporter"), new ConsoleBean(new ExporterBean(exporter), ExporterMXBean.class));
      register(TRIGGERS, new ConsoleBean(new TriggersBean(triggers), TriggersMXBean.class));
    } catch (InstanceAlreadyExistsException e) {
      problem =
          "another copy of Stackweave in this JVM has them, and they show its captures"
              + (stackweave.continuous() && exporter.configured() ? takeOverContinuousMode() : "");
    } catch (JMException | SecurityException e) {
      problem = "cannot be registered: " + e;
    }
  }

  public boolean owner() {
    return owner;
  }

  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** An agent and a starter read the same variables, and only one should act on a rule. */
  public boolean watchedByAnotherCopy(String rule) {
    try {
      return !owner
          && server.getAttribute(PROFILER, "Available").equals(true)
          && Arrays.stream((CompositeData[]) server.getAttribute(TRIGGERS, "Rules"))
              .anyMatch(row -> row.get("rule").equals(rule) && row.get("problem").equals(""));
    } catch (JMException noOtherCopy) {
      return false;
    }
  }

  public synchronized void close() {
    owner = false;
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }

  /** Were both copies to export continuous profiles, the collector would count all time twice. */
  private String takeOverContinuousMode() {
    try {
      if (!owner && server.getAttribute(PROFILER, "Continuous").equals(true)) {
        server.invoke(PROFILER, "stopContinuous", null, null);
        undo.push(this::handBackContinuousMode);
        return "; its continuous mode is paused while this copy runs its own";
      }
      return "";
    } catch (JMException | JMRuntimeException e) {
      return "; its continuous mode cannot be paused: " + e;
    }
  }

  private void handBackContinuousMode() {
    try {
      server.invoke(PROFILER, "startContinuous", null, null);
    } catch (JMException | JMRuntimeException e) {
      problem = "the other copy's continuous mode cannot be resumed: " + e;
    }
  }

  private void register(ObjectName name, ConsoleBean bean) throws JMException {
    server.registerMBean(bean, name);
    undo.push(() -> unregister(name));
  }

  private void unregister(ObjectName name) {
    try {
      server.unregisterMBean(name);
    } catch (JMException e) {
      problem = "cannot be unregistered: " + e;
    }
  }

  private static ObjectName name(String type) {
    try {
      return new ObjectName("stackweave", "type", type);
    } catch (MalformedObjectNameException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
