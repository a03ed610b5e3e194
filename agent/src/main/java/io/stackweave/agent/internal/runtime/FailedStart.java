package io.stackweave.agent.internal.runtime;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** Stands in the Profiler MBean's place when a start has thrown, so that Status can say why. */
final class FailedStart implements FailedStartMXBean {
  private final String cause;
  private final Supplier<List<String>> statusLines;

  private FailedStart(String cause, Supplier<List<String>> statusLines) {
    this.cause = cause;
    this.statusLines = statusLines;
  }

  static FailedStart register(Throwable cause, Supplier<List<String>> statusLines) {
    String text = cause instanceof IllegalArgumentException ? cause.getMessage() : cause.toString();
    FailedStart bean = new FailedStart("Not available: " + text, statusLines);
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(bean, new ObjectName(MBeanProfiler.NAME));
    } catch (JMException e) {
      throw new IllegalStateException(text, e);
    }
    return bean;
  }

  @Override
  public boolean isAvailable() {
    return false;
  }

  @Override
  public String getStatus() {
    return Stream.concat(Stream.of(cause), statusLines.get().stream())
        .collect(Collectors.joining("\n"));
  }

  void unregister() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .unregisterMBean(new ObjectName(MBeanProfiler.NAME));
    } catch (JMException alreadyGone) {
      // That is what was wanted.
    }
  }
}
