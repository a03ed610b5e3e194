package io.stackweave.agent.internal.input.dump;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Event;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.agent.internal.input.Programs;
import io.stackweave.agent.internal.input.file.Wanted;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.properties.Troubles;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each JDK dumps a program whose waits are known, in every way that it has. */
class SavedDumpsTest {
  @TempDir static Path classes;
  @TempDir Path folder;

  @BeforeAll
  static void compile() {
    Programs.compile("Tangle", classes);
  }

  static Stream<Jdk> jdks() {
    return Programs.FULL_MATRIX
        ? Stream.of(Jdk.values())
        : Stream.of(Jdk.JDK8, Jdk.JDK21, Jdk.JDK25);
  }

  @ParameterizedTest
  @MethodSource("jdks")
  void everyDumpShowsTheLocksAndSeveralShowWhoHasNotMoved(Jdk jdk) throws IOException {
    List<Path> texts = new ArrayList<>();
    List<Path> toFile = new ArrayList<>();
    try (Child child = jdk.java("-cp", classes, "Tangle").start()) {
      child.awaitOutput("waiting");
      long pid = child.process().pid();
      texts.add(save("jstack", tool(jdk, "jstack", "-l", pid)));
      child.process().getOutputStream().write('\n');
      child.process().getOutputStream().flush();
      child.awaitOutput("waiting\\s+waiting");
      texts.add(save("jcmd", tool(jdk, "jcmd", pid, "Thread.print")));
      Command.of("bash", "-c", "kill -3 " + pid).run();
      child.awaitOutput("Found 2 deadlocks");
      texts.add(save("log", child.out()));
      for (String format : jdk.feature() < 21 ? List.<String>of() : List.of("json", "plain")) {
        toFile.add(folder.resolve(format));
        tool(jdk, "jcmd", pid, "Thread.dump_to_file", "-format=" + format, folder.resolve(format));
      }
    }

    for (Path file : texts) {
      String text = text(read(List.of(file)));
      assertMonitors(text);
      // A JVM does not always name the object, so we must have it just when the dump does.
      assertThat(text.contains("(a Tangle$Inbox)"))
          .isEqualTo(Files.readString(file).matches("(?s).*waiting on \\S+ .a Tangle.Inbox.*"));
      assertThat(text).containsPattern("\"up\" waits for lock \\S+Sync@\\w+, held by \"down\"");
      assertThat(text).contains("Found 2 deadlocks", "at Tangle$$Lambda.run(Unknown Source)");
      if (jdk.feature() >= 17) {
        assertThat(text).contains("initialization of class Tangle$Config, held by \"loader\"");
      }
      assertThat(text(read(List.of(save("again", text)))).replaceAll("# note: .*\n", ""))
          .isEqualTo(text.replaceAll("# note: .*\n", ""));
    }
    for (Path file : toFile) {
      Recording dump = read(List.of(file));
      assertThat(text(dump)).doesNotContain("nid=", "prio=");
      assertThat(text(dump)).contains("3 virtual threads: #", "at Tangle.rest(Tangle.java:");
      if (jdk.feature() >= 25) {
        assertMonitors(text(dump));
      } else {
        assertThat(dump.header().notes()).anyMatch(note -> note.contains("no states and no locks"));
      }
    }

    Recording series = read(texts);
    assertThat(mark(series, "holder")).startsWith("not moved in all 3 dumps");
    assertThat(mark(series, "main")).doesNotContain("in all");
    assertThat(mark(series, "Finalizer")).isEmpty();
    assertMonitors(text(series));
    assertThat(text(series)).contains("\t# dumps: not moved in all 3 dumps");
    Path joined = save("joined", Files.readString(texts.get(0)) + Files.readString(texts.get(1)));
    assertThat(text(read(List.of(joined)))).containsPattern("not moved in all 2 dumps.*\"holder\"");
    assertThat(mark(read(List.of(joined)), "main")).isEmpty();
    Recording profile = Inputs.read(texts, new Wanted(Optional.of(Event.WALL), Optional.empty()));
    assertThat(new RecordedCapture(profile).render("collapsed thread=holder"))
        .endsWith(".park 3\n");
    for (OutputFormat format : OutputFormat.values()) {
      assertThat(new RecordedCapture(series).toBytes(format.toString())).isNotEmpty();
      assertThat(new RecordedCapture(profile).toBytes(format.toString())).isNotEmpty();
    }
  }

  private static void assertMonitors(String text) {
    assertThat(text)
        .containsPattern("\"left\" waits for monitor Tangle\\$Right@\\w+, held by \"right\"")
        .contains("\"holder\" holds up 2 threads: \"clerk \"one\" #7\", \"clerk\\ntwo\"")
        .doesNotContain("\"reader-1\" holds up", "monitor Tangle$Inbox");
  }

  private static String mark(Recording series, String thread) {
    Location found =
        series.definitions().locations().stream()
            .filter(location -> location.name().equals(thread))
            .findFirst()
            .orElseThrow();
    return found.properties().getOrDefault(Troubles.UNMOVED, "");
  }

  private static String tool(Jdk jdk, String name, Object... arguments) {
    return Command.of(jdk.tool(name), "-J-XX:TieredStopAtLevel=1").with(arguments).run();
  }

  private Path save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  private static Recording read(List<Path> files) throws IOException {
    return Inputs.read(files, new Wanted(Optional.empty(), Optional.empty()));
  }

  private static String text(Recording recording) {
    return new RecordedCapture(recording).render("text");
  }
}
