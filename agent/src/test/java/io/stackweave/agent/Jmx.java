package io.stackweave.agent;

import com.sun.tools.attach.VirtualMachine;
import io.stackweave.testing.Child;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A connection to a child JVM, made as JConsole makes it. */
public final class Jmx implements AutoCloseable {
  /** For the child's command line. */
  public static final String ON_LOOPBACK = "-Djava.rmi.server.hostname=127.0.0.1";

  private final JMXConnector connector;

  /** The Profiler MBean, as a client that has none of our classes would declare it. */
  public interface ProfilerMXBean {
    boolean isAvailable();

    String getStatus();

    String threadDump();

    String threadDumpWithValues(String threads);

    long snapshot(String threads);

    long profile(String event, int seconds, int intervalMillis);

    long start(String options);

    void stop(long id);

    byte[] download(long id, String format);

    String render(long id, String format);

    String save(long id, String format);

    String export(long id);

    String getProgress();
  }

  private Jmx(JMXConnector connector) {
    this.connector = connector;
  }

  /** The child must have reached its main method. */
  @SuppressWarnings("BanJNDI") // The address is that of our own child.
  public static Jmx connect(Child child) throws Exception {
    VirtualMachine vm = VirtualMachine.attach(Long.toString(child.process().pid()));
    try {
      return new Jmx(
          JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent())));
    } finally {
      vm.detach();
    }
  }

  MBeanServerConnection server() throws IOException {
    return connector.getMBeanServerConnection();
  }

  /** Waits until the MBean is there. */
  public ProfilerMXBean profiler() throws Exception {
    MBeanServerConnection server = server();
    ObjectName name = new ObjectName("stackweave:type=Profiler");
    await(name + " is registered", () -> server.isRegistered(name));
    return JMX.newMXBeanProxy(server, name, ProfilerMXBean.class);
  }

  public static void await(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      if (System.nanoTime() - start > TimeUnit.MINUTES.toNanos(2)) {
        throw new AssertionError("It never happened that " + what);
      }
      Thread.sleep(25);
    }
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
