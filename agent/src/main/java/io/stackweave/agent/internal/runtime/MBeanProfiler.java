package io.stackweave.agent.internal.runtime;

import io.stackweave.CaptureOptions;
import io.stackweave.agent.internal.control.CommandLink;
import io.stackweave.agent.internal.control.Profiler;
import io.stackweave.agent.internal.control.Reply;
import io.stackweave.agent.internal.control.UnavailableException;
import java.io.IOException;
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
final class MBeanProfiler implements Profiler {
  static final String NAME = "stackweave:type=Profiler";

  /** The part of the MBean that the command line uses. */
  public interface Bean {
    boolean isAvailable();

    String getStatus();

    long snapshot(String threads);

    long start(String options);

    void stop(long id);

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
  public Started snapshot(String threads) {
    return new Kept(call(bean -> bean.snapshot(threads)));
  }

  @Override
  public Started start(String options) {
    return new Kept(call(bean -> bean.start(options)));
  }

  @Override
  public Started recent(String options) {
    CaptureOptions wanted = CaptureOptions.parse(options);
    int seconds = (int) wanted.duration().plusMillis(999).toSeconds();
    return new Kept(call(bean -> bean.recent(wanted.event().toString(), seconds)));
  }

  private record Kept(long id) implements Started {
    @Override
    public void finish(CommandLink command) throws IOException {
      byte[] zip =
          call(
              bean -> {
                bean.stop(id);
                return bean.download(id, "otf2");
              });
      Reply.writeArchive(command.out(), zip);
    }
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
