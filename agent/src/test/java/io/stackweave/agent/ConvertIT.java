package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command adds to the readers. */
class ConvertIT {
  private static final String DUMP =
      """
      "payer" #11 prio=5 tid=0x01 nid=0x2a runnable
      \tat app.Till.pay(Till.java:8)
      """;

  @TempDir Path folder;

  @Test
  void severalDumpsAreReadTogetherAndNoneIsTakenForTheOutput() throws IOException {
    Path first = Files.writeString(folder.resolve("1.txt"), DUMP);
    Path second = Files.writeString(folder.resolve("2.txt"), DUMP);
    Path output = folder.resolve("all.txt");

    assertThat(failure(AgentJar.commandLine("convert", first, second))).contains("would be lost");
    assertThat(second).hasContent(DUMP);
    AgentJar.commandLine("convert", first, output).run();
    AgentJar.commandLine("convert", first, "-f", "text", second, output).run();
    assertThat(output).content().contains("1 thread not moved in all 2 dumps: \"payer\"");
  }

  @Test
  void aPipeIsReadAndWhatIsSkippedIsToldWhereTheFormatHasNoNotes() {
    Command piped =
        AgentJar.commandLine("convert", "/dev/stdin", "-", "-f", "collapsed")
            .under("bash", "-c", "printf 'a;b 2\\nstray\\n' | \"$@\"", "-");
    try (Child child = piped.start()) {
      assertThat(child.awaitSuccess()).isEqualTo("a;b 2\n");
      assertThat(child.err()).contains("lines that are not stacks: 1");
    }
  }

  @Test
  void aPathThatTheLocaleCannotSpellNamesTheLocaleAndTheCure() {
    String script =
        "name=$(printf 'caf\\303\\251'); echo 'a;b 2' >\"$name\"; \"$@\" \"$name\" - && rm caf*";
    Command convert = AgentJar.commandLine("convert").under("bash", "-c", script, "-").in(folder);

    assertThat(failure(convert.env("LC_ALL", "POSIX"))).contains("LC_ALL=POSIX", "LC_ALL=C.UTF-8");
    Command diff = AgentJar.commandLine("diff").under("bash", "-c", script, "-").in(folder);
    assertThat(failure(diff.env("LC_ALL", "POSIX"))).contains("LC_ALL=POSIX", "LC_ALL=C.UTF-8");
    assertThat(convert.env("LC_ALL", "C.UTF-8").run()).contains("2 samples");
  }

  private static String failure(Command command) {
    try (Child child = command.start()) {
      assertThat(child.awaitExit()).isNotZero();
      return child.err();
    }
  }
}
