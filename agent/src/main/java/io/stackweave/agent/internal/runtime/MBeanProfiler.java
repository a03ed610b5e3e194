package io.stackweave.agent.internal.runtime;

import io.stackweave.CaptureOptions;
import io.stackweave.Settings;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.control.UnavailableException;
import io.stackweave.internal.probe.Probe;
import java.lang.management.ManagementFactory;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.function.Function;
import javax.management.JMX;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/**
 * Whatever stands behind the Profiler MBean: another copy of Stackweave, such as the Spring Boot
 * starter's, or a {@link FailedStart}.
 */
record MBeanProfiler(Settings settings) implements Profiler {
  static final String NAME = "stackweave:type=Profiler";

  /** The part of the MBean that the command line uses. */
  public interface Bean {
    boolean isAvailable();

    String getStatus();

    long recent(String event, int seconds);

    byte[] download(long id, String format);
  }

  @Override
  public String status() {
    return call(Bean::getStatus);
  }

  @Override
  public void requireAvailable() {
    if (!call(Bean::isAvailable)) {
      throw new UnavailableException(status());
    }
  }

  @Override
  public byte[] recent(CaptureOptions options) {
    int seconds = (int) options.duration().plusMillis(999).toSeconds();
    return call(bean -> bean.download(bean.recent(options.event().toString(), seconds), "otf2"));
  }

  /** A process has one probe, whichever copy loads it. */
  @Override
  public Probe probe() {
    return Probe.load(settings);
  }

  private static <T> T call(Function<Bean, T> operation) {
    try {
      return operation.apply(
          JMX.newMBeanProxy(
              ManagementFactory.getPlatformMBeanServer(), new ObjectName(NAME), Bean.class));
    } catch (UndeclaredThrowableException | MalformedObjectNameException unregistered) {
      throw new IllegalStateException(
          "Stackweave was closed before it could answer: " + unregistered.getCause(), unregistered);
    }
  }
}
