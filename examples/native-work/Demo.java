import com.sun.tools.attach.VirtualMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/**
 * Does over JMX what a person does in JConsole. It needs nothing but a JDK: {@code java Demo.java
 * PID FOLDER}.
 */
public final class Demo {
  private static final int PROFILE_SECONDS = 5;

  /** The summary, the hottest methods and the three hottest stacks. */
  private static final int PARAGRAPHS_SHOWN = 5;

  /** The part of {@code stackweave:type=Profiler} that the demo uses. */
  public interface ProfilerMXBean {
    String getStatus();

    long snapshot(String threads);

    long profile(String event, int seconds, int intervalMillis);

    String render(long id, String format);

    String save(long id, String format);

    String export(long id);
  }

  private Demo() {}

  public static void main(String[] args) throws Exception {
    VirtualMachine vm = VirtualMachine.attach(args[0]);
    JMXServiceURL address = new JMXServiceURL(vm.startLocalManagementAgent());
    vm.detach();
    try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
      show(awaitProfiler(connector.getMBeanServerConnection()), Path.of(args[1]));
    }
  }

  private static void show(ProfilerMXBean profiler, Path folder) throws Exception {
    heading("Status");
    System.out.println(profiler.getStatus());

    heading("Some of the example's threads, with equal stacks folded");
    long snapshot = profiler.snapshot("archiver-*,indexer,cache-*");
    System.out.print(profiler.render(snapshot, "text grouped"));
    long everyThread = profiler.snapshot("");
    Path dump = Files.writeString(folder.resolve("dump.txt"), profiler.render(everyThread, "text"));

    heading("A CPU profile of " + PROFILE_SECONDS + " seconds");
    long profile = profiler.profile("cpu", PROFILE_SECONDS, 10);
    Stream.of(profiler.render(profile, "text").split("\n\n"))
        .limit(PARAGRAPHS_SHOWN)
        .forEach(paragraph -> System.out.println(paragraph + "\n"));

    heading("Saved");
    System.out.println(dump);
    System.out.println(profiler.save(everyThread, "html"));
    for (String format : List.of("text", "html", "collapsed", "pprof", "otlp", "otf2")) {
      System.out.println(profiler.save(profile, format));
    }

    if (!System.getenv().getOrDefault("OTEL_EXPORTER_OTLP_ENDPOINT", "").isBlank()) {
      heading("Export");
      System.out.println(profiler.export(profile));
    }
  }

  private static ProfilerMXBean awaitProfiler(MBeanServerConnection server) throws Exception {
    ObjectName name = new ObjectName("stackweave:type=Profiler");
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (!server.isRegistered(name)) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException(name + " did not appear; is the agent loaded?");
      }
      Thread.sleep(100);
    }
    return JMX.newMXBeanProxy(server, name, ProfilerMXBean.class);
  }

  private static void heading(String text) {
    System.out.println("\n==== " + text + "\n");
  }
}
