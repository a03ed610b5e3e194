package io.stackweave.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * An application with the starter and nothing of its own. Each line of input closes the context,
 * and starts another with that line's tab-separated arguments.
 */
@EnableAutoConfiguration
public class HostApplication {
  public static void main(String[] unused) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    ConfigurableApplicationContext context = null;
    int round = 0;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (context != null) {
        context.close();
      }
      List<String> left = leftovers();
      List<String> arguments = new ArrayList<>(List.of(line.split("\t")));
      if (!line.contains("spring.security")) {
        arguments.add("--spring.autoconfigure.exclude=" + securityConfigurations());
      }
      context = SpringApplication.run(HostApplication.class, arguments.toArray(String[]::new));
      System.out.printf(
          "round %d: port %s, %d MBeans, left over %s%n",
          ++round,
          context
              .getEnvironment()
              .resolvePlaceholders("${local.management.port:${local.server.port}}"),
          beans().size(),
          left);
    }
    System.exit(0);
  }

  private static String securityConfigurations() {
    return String.join(
        ",",
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(name -> name.contains(".security."))
            .toList());
  }

  private static List<String> beans() throws Exception {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("stackweave:*"), null)
        .stream()
        .map(ObjectName::toString)
        .toList();
  }

  /** Our MBeans and threads, native ones too, once they have had time to end. */
  private static List<String> leftovers() throws Exception {
    for (int attempt = 0; ; attempt++) {
      List<String> left = new ArrayList<>(beans());
      try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
        tasks
            .map(HostApplication::name)
            .filter(name -> name.startsWith("stackweave"))

            // The HTTP client's two shared threads end only after a minute without work.
            .filter(name -> !name.startsWith("stackweave-expo"))
            .forEach(left::add);
      }
      if (left.isEmpty() || attempt == 400) {
        return left;
      }
      Thread.sleep(25);
    }
  }

  private static String name(Path task) {
    try {
      return Files.readString(task.resolve("comm")).strip();
    } catch (IOException ended) {
      return "";
    }
  }
}
