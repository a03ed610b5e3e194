package io.stackweave.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.agent.Jmx.ProfilerMXBean;
import io.stackweave.agent.values.Programs;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values leave a JVM only when they are asked for and allowed, and then without their secrets. */
class SecretsIT {
  private static final String SECRET = "planted";
  private static final String VALUE = "/var/log";

  @TempDir Path classes;
  @TempDir Path folder;

  @Test
  void onlyADumpWithValuesHasAnyAndItsSecretsAreMasked() throws Exception {
    keepsItsSecrets(Jdk.JDK17);
  }

  @Tag("matrix")
  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void keepsItsSecrets(Jdk jdk) throws Exception {
    Programs.compile("Keeper", classes, "-g");
    Path history = folder.resolve("history");
    String settings = "allow-values,continuous.period=200ms,continuous.history-dir=" + history;
    try (Receiver receiver = new Receiver();
        Child jvm =
            AgentJar.ready(
                keeper(jdk, settings).env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.endpoint()));
        Jmx jmx = Jmx.connect(jvm)) {
      ProfilerMXBean profiler = jmx.profiler();
      long id = profiler.start("event=snapshot values=true");
      profiler.stop(id);
      String text = profiler.render(id, "text");
      masksAll(text);
      showsKnownTypes(text);
      for (String format : List.of("json", "html")) {
        assertThat(profiler.render(id, format)).contains(VALUE).doesNotContain(SECRET);
      }
      Path saved = Files.write(folder.resolve("dump.zip"), profiler.download(id, "otf2"));
      Path again = folder.resolve("dump.txt");
      AgentJar.commandLine("convert", saved, again).run();
      masksAll(AgentJar.commandLine("convert", again, "-", "-f", "text").run());

      profiler.export(id);
      Jmx.await("the export", () -> String.join("", receiver.bodies).contains("Keeper.logIn"));
      Jmx.await("history", () -> bytesIn(history).contains("Keeper.main"));
      String plain = profiler.render(profiler.snapshot(""), "json");
      assertThat(List.of(plain, bytesIn(history), String.join("", receiver.bodies)))
          .noneMatch(bytes -> bytes.replace("\0", "").contains(SECRET) || bytes.contains(VALUE));
    }
  }

  @Test
  void theMBeanNeedsTheSettingAndTheCommandDoesNot() throws Exception {
    Programs.compile("Keeper", classes, "-g:none");
    try (Child jvm = AgentJar.ready(keeper(Jdk.JDK17, ""));
        Jmx jmx = Jmx.connect(jvm)) {
      ProfilerMXBean profiler = jmx.profiler();
      assertThatThrownBy(() -> profiler.threadDumpWithValues(""))
          .hasMessageContaining("allow-values=true");

      assertThat(AgentJar.commandLine("dump", jvm.process().pid(), "--values").run())
          .contains("#   arg2 = \"https://<masked>@db/x?a=1&token=<masked>\"");
    }
  }

  /** JDK 8 has only the command, and so no history and no export. */
  @Tag("matrix")
  @ParameterizedTest
  @EnumSource(names = {"JDK8", "JDK17", "JDK25"})
  void theCommandKeepsThemToo(Jdk jdk) throws Exception {
    Programs.compile("Keeper", classes, "-g");
    try (Child jvm = AgentJar.ready(jdk.java("-cp", classes, "Keeper"))) {
      long pid = jvm.process().pid();
      String text = AgentJar.commandLine("dump", pid, "--values").run();
      masksAll(text);
      showsKnownTypes(text);
      for (String format : List.of("text", "json", "html")) {
        assertThat(AgentJar.commandLine("dump", pid, "-f", format).run())
            .doesNotContain(SECRET, VALUE);
      }
    }
  }

  private Command keeper(Jdk jdk, String settings) {
    return jdk.java(
        Jmx.ON_LOOPBACK, AgentJar.flag("start-delay=0s," + settings), "-cp", classes, "Keeper");
  }

  private static void masksAll(String dump) {
    assertThat(dump)
        .doesNotContain(SECRET)
        .contains(
            "#   password = <masked>",
            "#   word = <masked>",
            "#   message = <masked>",
            "#   message = \"sent <masked> to <masked>\"",
            "#   account = Keeper$Account{a=1, b=2, c=3, d=4, e=5, ...}",
            "#   address = \"https://<masked>@db/x?a=1&token=<masked>\"",
            "#   header = AbstractMap$SimpleEntry{key=\"Authorization\", value=<masked>}");
  }

  private static void showsKnownTypes(String dump) {
    assertThat(dump)
        .contains(
            "uri = URI(\"https://example.org/a?b=c\")",
            "url = URL(\"https://example.org/a?b=c\")",
            "path = UnixPath(\"/var/log\")",
            "file = File(\"/etc/hosts\")",
            "socket = InetSocketAddress(\"db/10.0.0.200:5432\")",
            "six = Inet6Address(\"[0:0:0:0:0:0:0:1]\")",
            "list = ArrayList(size 3)",
            "set = Collections$UnmodifiableSet(size 3)",
            "deque = ArrayDeque(size 3)",
            "map = ConcurrentHashMap(size 1)",
            "grid = String[2][]",
            "quote = '\\''",
            "nothing = Double.NaN",
            "page = \"" + "\u20ac".repeat(300) + "\"... (10000 characters)");
  }

  /** What its finished periods hold, unpacked. */
  private static String bytesIn(Path history) throws IOException {
    StringBuilder all = new StringBuilder();
    for (File run : Objects.requireNonNullElse(history.toFile().listFiles(), new File[0])) {
      for (File file : Objects.requireNonNullElse(run.listFiles(), new File[0])) {
        if (file.getName().endsWith(".zip")) {
          try (ZipInputStream zip = new ZipInputStream(new FileInputStream(file))) {
            while (zip.getNextEntry() != null) {
              all.append(new String(zip.readAllBytes(), ISO_8859_1));
            }
          }
        }
      }
    }
    return all.toString();
  }
}
