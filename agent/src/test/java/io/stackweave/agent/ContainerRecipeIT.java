package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/reference/containers.md, with a folder in place of the image. */
class ContainerRecipeIT {
  private final Map<String, String> environment = new HashMap<>();
  @TempDir Path image;

  @Test
  @Timeout(300)
  void theImageBuildsAndStartsAndTheCommandLineWorksInIt() throws Exception {
    String page = Files.readString(Oracles.projectRoot().resolve("docs/reference/containers.md"));
    List<String> entryPoint = build(find(page, "(?s)```dockerfile\n(.*?)```"));
    assertThat(environment).containsOnlyKeys("STACKWEAVE_NATIVE_DIR");
    writeApplication(Path.of(entryPoint.get(entryPoint.size() - 1)));

    try (Child container = AgentJar.ready(inImage(entryPoint))) {
      Path maps = Path.of("/proc/" + container.process().pid() + "/maps");
      while (!Files.readString(maps)
          .contains(environment.get("STACKWEAVE_NATIVE_DIR") + "/libstackweave")) {
        Thread.sleep(50);
      }
      String exec =
          find(page, "kubectl exec POD -- (.*) > cpu.html")
              .replace("profile 1 ", "profile " + container.process().pid() + " ")
              .replace("30s", "1s");

      assertThat(inImage(words(exec)).run()).startsWith("<!").contains("Worker.work");
    }
  }

  /** Many images set the variable all the same. */
  @Test
  void theCommandLineDoesNotProfileItself() {
    Path history = image.resolve("history");
    String agent = AgentJar.flag("start-delay=0s,continuous.history-dir=" + history);
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class))) {
      AgentJar.commandLine("profile", host.process().pid(), "-d", "1s")
          .env("JAVA_TOOL_OPTIONS", agent)
          .run();
    }

    assertThat(history).doesNotExist();
  }

  /**
   * Returns the entry point. Both stages share the one folder, so no copy between them is needed.
   */
  private List<String> build(String dockerfile) throws IOException {
    List<String> entryPoint = List.of();
    for (String line : dockerfile.lines().filter(it -> !it.isBlank()).toList()) {
      List<String> words = words(line.replaceAll("[\\[\\]\",]", ""));
      List<String> rest = words.subList(1, words.size());
      switch (words.get(0)) {
        case "FROM" -> {}
        case "COPY" -> {
          if (rest.get(0).equals("stackweave-agent.jar")) {
            Path folder = Files.createDirectories(Path.of(rest.get(1)));
            Files.copy(AgentJar.path(), folder.resolve(rest.get(0)));
          }
        }
        case "RUN" -> inImage(rest).run();
        case "ENV" -> environment.put(find(rest.get(0), "(\\w+)="), find(rest.get(0), "=(.*)"));
        case "ENTRYPOINT" -> entryPoint = rest;
        default -> throw new AssertionError("This test cannot run: " + line);
      }
    }
    return entryPoint;
  }

  private List<String> words(String line) {
    return Stream.of(line.replace("/opt/", image + "/opt/").split(" ", -1)).toList();
  }

  private Command inImage(List<String> words) {
    List<String> arguments = new ArrayList<>(words);
    assertThat(arguments.remove(0)).isEqualTo("java");
    Command command = Jdk.JDK21.java("-XX:TieredStopAtLevel=1").with(arguments.toArray());
    environment.forEach(command::env);
    return command;
  }

  private static void writeApplication(Path jar) throws IOException {
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    main.put(Attributes.Name.MAIN_CLASS, Worker.class.getName());
    main.put(Attributes.Name.CLASS_PATH, AgentJar.testClasses().toUri().toString());
    Files.createDirectories(jar.getParent());
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }

  private static String find(String text, String regex) {
    return Pattern.compile(regex).matcher(text).results().findFirst().orElseThrow().group(1);
  }
}
