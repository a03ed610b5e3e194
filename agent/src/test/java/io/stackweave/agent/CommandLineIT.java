package io.stackweave.agent;

import static io.stackweave.agent.AgentJar.commandLine;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.stackweave.agent.hosts.Worker;
import io.stackweave.agent.hosts.ZstdWorker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.LongTermJdks;
import io.stackweave.testing.Oracles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineIT {
  private static Child shared;
  private static long pid;

  @TempDir Path folder;

  @BeforeAll
  static void startWithoutTheAgent() {
    shared = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class));
    pid = shared.process().pid();
  }

  @AfterAll
  static void stop() {
    shared.close();
  }

  @ParameterizedTest
  @LongTermJdks
  void attachesOnceAndOpensNoPort(Jdk jdk) throws Exception {
    try (Child host = AgentJar.ready(AgentJar.host(jdk, Worker.class))) {
      long target = host.process().pid();
      assertThat(commandLine("dump", target).run())
          .contains("\n\"VM Thread\" ", "libjava.so)\n\tat java.io.FileInputStream.");
      String warnings = host.err();
      assertThat(commandLine("dump", target, "--threads", "work*").run())
          .contains("Worker.work")
          .doesNotContain("VM Thread");
      assertThat(host.err()).isEqualTo(warnings);
      assertThat(commandLine("attach", target).run()).startsWith("Ready");
      assertThat(commandLine("list").run())
          .containsPattern(" " + target + " +" + jdk.feature() + "\\S* +loaded +\\S+\\.Worker\n");

      String listening = Command.of(Oracles.program("ss"), "-lntupx").run();
      assertThat(listening.lines().filter(line -> line.contains("pid=" + target + ",")))
          .isNotEmpty()
          .allMatch(line -> line.startsWith("u_str"));
      try (Stream<Path> files = Files.list(Path.of("/tmp"))) {
        Path sockets =
            files
                .filter(file -> file.toString().startsWith("/tmp/.stackweave-" + target + "-"))
                .findFirst()
                .orElseThrow();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(sockets)))
            .isEqualTo("rwx------");
      }
      host.process().getOutputStream().close();
      host.awaitSuccess();
    }
  }

  @Test
  void namesTheFunctionsOfALibraryThatWasDeletedBeforeItAttached() throws Exception {
    Path zstd = Path.of(Zstd.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String classPath = AgentJar.testClasses() + ":" + zstd;
    try (Child host =
        AgentJar.ready(Jdk.JDK17.java("-cp", classPath, ZstdWorker.class.getName()))) {
      long target = host.process().pid();
      assertThat(Path.of("/proc/" + target + "/maps"))
          .content()
          .containsPattern("libzstd-jni\\S+ \\(deleted\\)");
      assertThat(commandLine("profile", target, "-d", "1s", "-f", "collapsed").run())
          .containsPattern("zstd\\.Zstd\\.compress;.*;ZSTD_compressBlock_");
    }
  }

  @Test
  void profilesThenConvertsAndCompares() throws Exception {
    commandLine("profile", pid, "--event", "CPU", "--duration", "1s", "-o", "busy.otf2")
        .in(folder)
        .run();
    commandLine("profile", pid, "-d", "200ms", "-t", "main", "-o", "idle.otf2.zip")
        .in(folder)
        .run();

    assertThat(commandLine("convert", "busy.otf2", "-", "-f", "collapsed").in(folder).run())
        .containsPattern(MainJob.JAVA_INTO_ZLIB);
    commandLine("convert", "busy.otf2", "busy.HTML").in(folder).run();
    assertThat(folder.resolve("busy.HTML")).content().contains("<html", "Worker.work");
    assertThat(commandLine("diff", "idle.otf2.zip", "busy.otf2", "--total").in(folder).run())
        .containsPattern("\\+\\S+ +0\\.0 +\\S+ +.*Worker\\.work\\b")
        .containsPattern("Shrank: nothing\n(\n~ marks .*\n)?\\z");
  }

  @Test
  void aSignalEndsTheProfileAndKeepsIt() throws Exception {
    try (Child profile = wallProfileOfAnHour(pid)) {
      assertThat(commandLine("profile", pid, "-e", "wall", "-d", "300ms", "-t", "worker").run())
          .as("a second profile beside it")
          .contains("Worker.work");
      // Ctrl-C takes the same path, but a build that runs in the background inherits it as ignored.
      profile.process().destroy();
      assertThat(profile.awaitSuccess()).contains("Worker.work");
    }
  }

  @Test
  void aJvmThatExitsHandsOverItsProfileEvenWithAttachTurnedOff() throws Exception {
    String agent = AgentJar.flag("start-delay=0s,command-socket");
    try (Child host =
        AgentJar.ready(
            AgentJar.host(Jdk.JDK21, Worker.class, "-XX:+DisableAttachMechanism", agent))) {
      long target = host.process().pid();
      Jmx.await("the agent listens", () -> exitCode(commandLine("status", target)) == 0);
      try (Child profile = wallProfileOfAnHour(target)) {
        assertThat(commandLine("dump", target, "-t", "worker").run()).contains("Worker.work");
        host.process().getOutputStream().close();
        assertThat(profile.awaitSuccess()).contains("Worker.work");
        host.awaitSuccess();
      }
    }
  }

  @Test
  void extractedLibrariesServeAJvmThatCanWriteNowhere() throws Exception {
    Path libraries = folder.resolve("native");
    assertThat(commandLine("extract", libraries).run()).contains("native-dir=" + libraries);
    try (Child host =
        AgentJar.ready(
            AgentJar.host(
                Jdk.JDK17, Worker.class, "-Djava.io.tmpdir=/proc", "-Duser.home=/proc"))) {
      long target = host.process().pid();
      try (Child attach = commandLine("attach", target).start()) {
        attach.awaitExit();
        assertThat(attach.out() + attach.err()).contains("native-dir");
      }
      assertThat(commandLine("dump", target, "--settings", "native-dir=" + libraries).run())
          .contains("Worker.work");
      assertThat(Files.readString(Path.of("/proc/" + target + "/maps")))
          .contains(libraries.toString());
    }
  }

  @Test
  void takesNoNameFromTheCountersThatAKilledJvmHasLeft() throws Exception {
    Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"));
    String killed = Files.readString(counters.resolve("" + pid), ISO_8859_1);
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class, "-XX:-UsePerfData"))) {
      long target = host.process().pid();
      Path left = counters.resolve("" + target);
      Files.writeString(left, killed.replace("Worker", "Killed"), ISO_8859_1);
      try {
        // Without counters of its own, the command's JVM clears away no old ones.
        assertThat(Command.of(AgentJar.path().resolveSibling("stackweave"), "list").run())
            .containsPattern(" " + target + " +17\\S* +- +\\S*java ")
            .doesNotContain("Killed");
      } finally {
        Files.deleteIfExists(left);
      }
    }
  }

  @Test
  void neverSignalsAProcessThatIsNoJvm() {
    try (Child sleeper = Command.of("sleep", "600").start()) {
      refused(1, "is not a JVM", commandLine("dump", sleeper.process().pid()));
      assertThat(sleeper.process().isAlive()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 | Did you mean                 | porfile PID
          1 | There is no process 4194305  | dump 4194305
          2 | allowed: cpu, wall           | profile PID --event heat
          2 | allowed: 10ms to 24h         | profile PID --duration 25h
          2 | .collapsed                   | profile PID -o profile.svg
          1 | its folder does not exist    | profile PID -d 1h -o missing/profile.html
          1 | No space left on device      | dump PID -f text -o /dev/full
          1 | foreign.otf2                 | convert foreign.otf2 out.html
          """)
  void refusesBadInputAndWritesNothing(int code, String message, String words) throws Exception {
    Path foreign = Files.writeString(folder.resolve("foreign.otf2"), "no archive, just some text");
    Object[] arguments = words.replace("PID", Long.toString(pid)).split(" ", -1);
    refused(code, message, commandLine(arguments).in(folder));
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).containsExactly(foreign);
    }
  }

  private static Child wallProfileOfAnHour(long target) {
    Child profile =
        commandLine("profile", target, "-e", "wall", "-d", "1h", "-i", "5ms", "-f", "collapsed")
            .with("--threads", "worker")
            .start();
    profile.awaitOutput("Ctrl-C ends it");
    return profile;
  }

  private static int exitCode(Command command) {
    try (Child child = command.start()) {
      return child.awaitExit();
    }
  }

  private static void refused(int code, String message, Command command) {
    try (Child child = command.start()) {
      assertThat(child.awaitExit()).as(child.err()).isEqualTo(code);
      assertThat(child.err()).startsWith("stackweave: ").contains(message).doesNotContain("\tat ");
      assertThat(child.out()).isEmpty();
    }
  }
}
