import static java.util.stream.Collectors.joining;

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

  /** The totals, libraries, functions and paths: the report's first screen. */
  private static final int PARAGRAPHS_SHOWN = 4;

  private static final int FRAMES_SHOWN = 8;

  /** The part of {@code stackweave:type=Profiler} that the demo uses. */
  public interface ProfilerMXBean {
    String getStatus();

    String diagnose();

    String saveDiagnosis();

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
    heading("What is wrong with the example");
    System.out.print(profiler.diagnose());
    profiler.saveDiagnosis();

    long snapshot = profiler.snapshot("");
    String dump = profiler.render(snapshot, "text");
    heading("The top of one thread's stack, with Java and native frames");
    profiler
        .render(snapshot, "text thread=cache-reader")
        .lines()
        .dropWhile(line -> !line.startsWith("\""))
        .filter(line -> line.matches("\".*|\t(# waits|at |native (?!lib)).*"))
        .limit(2 + FRAMES_SHOWN)
        .forEach(System.out::println);

    heading("A CPU profile of " + PROFILE_SECONDS + " seconds");
    long profile = profiler.profile("cpu", PROFILE_SECONDS, 10);
    String[] paragraphs = profiler.render(profile, "text").split("\n\n", -1);
    System.out.println(Stream.of(paragraphs).limit(PARAGRAPHS_SHOWN).collect(joining("\n\n")));

    Files.writeString(folder.resolve("status.txt"), profiler.getStatus());
    Files.writeString(folder.resolve("dump.txt"), dump);
    for (String format : List.of("text", "collapsed", "jfr", "pprof", "otlp", "otf2")) {
      profiler.save(profile, format);
    }
    if (!System.getenv().getOrDefault("OTEL_EXPORTER_OTLP_ENDPOINT", "").isBlank()) {
      heading("Export");
      System.out.println(profiler.export(profile));
    }

    heading("Saved in " + folder + ", in several formats. Open these in a browser");
    System.out.println("The threads: " + Path.of(profiler.save(snapshot, "html")).toUri());
    System.out.println("The profile: " + Path.of(profiler.save(profile, "html")).toUri());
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
    System.out.println("\n==== " + text);
  }
}
