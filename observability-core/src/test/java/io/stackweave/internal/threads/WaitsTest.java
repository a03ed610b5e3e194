package io.stackweave.internal.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.NativeLibraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;

/** Real waits, in a real dump of {@link WaitScenes}, beside jstack's dump of the same JVM. */
@ParameterizedClass
@LongTermJdks
class WaitsTest {
  private static final String MUTEX = "pthread mutex 0x\\p{XDigit}+";

  @TempDir static Path scratch;
  private static Path folder;
  private static String dump;
  private static String jstack;

  @Parameter Jdk jdk;

  @BeforeParameterizedClassInvocation
  static void takeTheDumps(Jdk jdk) throws IOException {
    folder = Files.createDirectory(scratch.resolve(jdk.name()));
    Path library = NativeLibraries.build("io/stackweave/internal/threads/waits.c", "libwaits.so");
    try (Child child = jdk.main(List.of(), WaitScenes.class, library, folder).start()) {
      child.awaitOutput("ready");
      dump = Files.readString(folder.resolve("all"));
      jstack = Command.of(jdk.tool("jstack"), child.process().pid()).run();
    }
  }

  @Test
  void explainsADeadlockBetweenAMonitorAndAMutex() {
    assertThat(dump)
        .containsPattern(
            "# DEADLOCK of 2 threads, which holds up 1 more:\n"
                + ("#   \"reader\" waits for " + MUTEX + ", held by \"flusher\"\n")
                + "#   \"flusher\" waits for monitor \\S+\\$Ledger@\\w+, held by \"reader\"\n");
    assertThat(entry("reader"))
        .containsPattern("\tnative \\w*pthread_mutex_lock")
        .contains(", wanted by \"flusher\", \"bystander\"\n", "\t- locked <");
    assertThat(entry("bystander")).contains("# waits: monitor ");
  }

  @Test
  void findsEveryDeadlockAndNoOther() {
    assertThat(dump)
        .containsPattern("\"locks-twice\" waits for " + MUTEX + ", held by \"locks-twice\"")
        .endsWith("\nFound 3 deadlocks.\n");
    assertThat(entry("patient-0")).containsPattern("# waits: lock .*, held by \"patient-1\"");
  }

  @Test
  void namesTheOwnerOfEveryKindOfMutex() {
    for (String kind : WaitScenes.MUTEX_KINDS) {
      assertThat(entry("wants-" + kind)).containsPattern(MUTEX + ", held by \"holder\"\n");
    }
    assertThat(entry("wants-timed")).containsPattern(MUTEX + ", held by \"holder\"\n");
    assertThat(entry("wants-from-c")).containsPattern(MUTEX + ", held by \"c-owner\"\n");
    assertThat(dump).contains("\n# \"holder\" holds up 8 threads: ");
    assertThat(dump.substring(dump.indexOf("\n\""))).startsWith("\n\"holder\" ");
  }

  @Test
  void claimsNoOwnerThatIsNotProved() {
    assertThat(entry("wants-orphan")).containsPattern(MUTEX + ", owner unknown\n");
    for (String name : List.of("lookalike-libc", "lookalike-inline", "awaits-signal")) {
      assertThat(entry(name)).contains("# kernel: sleeping in futex\n").doesNotContain("# waits");
    }
  }

  @Test
  void namesAnOwnerThatEndedWithoutUnlocking() {
    assertThat(entry("after-platform")).contains(", held by \"quit-platform\", which has ended\n");
    if (jdk.feature() >= 21) {
      assertThat(entry("after-virtual")).contains(", held by \"quit-virtual\", which has ended\n");
    }
    assertThat(entry("patient-0")).doesNotContain("has ended");
  }

  @Test
  void namesOwnersOutsideTheSnapshot() throws IOException {
    assertThat(Files.readString(folder.resolve("some")))
        .contains(": 2 threads, ", "held by \"reader\"", "held by \"holder\"");
  }

  @Test
  void namesWhatIsBehindADescriptor() throws IOException {
    String[] ports = Files.readString(folder.resolve("ports")).split(" ", -1);
    String server = "127.0.0.1:" + ports[0];
    assertThat(kernel("tcp-accept")).isEqualTo("accept, fd tcp " + server + " listening");
    assertThat(kernel("tcp-read")).endsWith(", fd tcp 127.0.0.1:" + ports[1] + " -> " + server);
    assertThat(kernel("unix-accept")).isEqualTo("accept, fd unix " + folder.resolve("a socket"));
    assertThat(kernel("fifo-open")).isEqualTo("openat, " + folder.resolve("unopened"));
    assertThat(kernel("fifo-read")).isEqualTo("read, fd " + folder.resolve("silent"));
    assertThat(kernel("fifo-poll")).isEqualTo("poll, fd " + folder.resolve("silent"));
  }

  @Test
  void keepsJstacksLines() {
    for (String name :
        List.of("java-one", "java-two", "holder", "bystander", "awaits-signal", "tcp-read")) {
      assertThat(commonLines(entry(dump, name))).isEqualTo(commonLines(entry(jstack, name)));
    }
    assertThat(deadlockSection(dump)).isEqualTo(deadlockSection(jstack));
    assertThat(withoutAddresses(entry(jstack, "java-one")).lines())
        .containsAll(
            withoutAddresses(entry("java-one")).lines().filter(l -> l.startsWith("\t- ")).toList());
  }

  /** Leaves out the fields that only one of the two has, and where jstack puts held locks. */
  private static List<String> commonLines(String entry) {
    return withoutAddresses(entry)
        .lines()
        .filter(line -> line.matches("\".*|   java.*|\tat .*|\t- (waiting|parking).*"))
        .map(line -> line.replaceAll(" (os_prio|cpu|elapsed|tid|nid)=\\S+| +\\[\\w+]", ""))
        .map(line -> line.replaceAll("(\\$\\d+)?/ADDRESS\\.", "."))
        .map(line -> line.replaceAll("\\([\\w.]+@[^/]+/", "("))
        .toList();
  }

  private static String deadlockSection(String text) {
    Matcher section =
        Pattern.compile("Found one Java-level deadlock:\n=+\n\"java-one\":\n(.+\n)+\n(.+\n)+")
            .matcher(text);
    assertThat(section.find()).as(text).isTrue();
    return withoutAddresses(section.group());
  }

  private static String withoutAddresses(String text) {
    return text.replaceAll("0x\\p{XDigit}{16}", "ADDRESS");
  }

  private static String kernel(String name) {
    return entry(name)
        .replaceFirst("(?s).*\t# kernel: sleeping in ([^\n]*).*", "$1")
        .replaceAll("fd \\d+", "fd");
  }

  private static String entry(String name) {
    return entry(dump, name);
  }

  private static String entry(String text, String name) {
    Matcher entry = Pattern.compile("(?m)^\"" + name + "\" (.+\n)++").matcher(text);
    assertThat(entry.find()).as(text).isTrue();
    return entry.group();
  }
}
