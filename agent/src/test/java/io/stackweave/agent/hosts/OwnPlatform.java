package io.stackweave.agent.hosts;

import java.lang.management.ManagementFactory;
import java.util.logging.LogManager;
import javax.management.MBeanServer;
import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerDelegate;
import javax.management.ObjectName;

/** Chooses its LogManager and MBean server at the start of main, as application servers do. */
public final class OwnPlatform {
  private OwnPlatform() {}

  /** The application's LogManager. */
  public static final class Logs extends LogManager {}

  /** The application's builder. */
  public static final class Builder extends MBeanServerBuilder {
    @Override
    public MBeanServer newMBeanServer(
        String domain, MBeanServer outer, MBeanServerDelegate delegate) {
      return super.newMBeanServer("own", outer, delegate);
    }
  }

  /** Another agent, which keeps main waiting for longer than Stackweave's start delay. */
  public static void premain(String unused) throws InterruptedException {
    Thread.sleep(2_000);
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("java.util.logging.manager", Logs.class.getName());
    System.setProperty("javax.management.builder.initial", Builder.class.getName());
    // Stackweave is left to be the first to use either.
    while (Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("stackweave-start"))) {
      Thread.sleep(50);
    }
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    System.out.println("logs: " + LogManager.getLogManager().getClass().getSimpleName());
    System.out.println("domain: " + server.getDefaultDomain());
    System.out.println(
        "available: "
            + server.getAttribute(new ObjectName("stackweave:type=Profiler"), "Available"));
  }
}
