package io.stackweave.agent.command;

import static io.stackweave.agent.command.PlainHost.launcher;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.internal.input.Inputs;
import io.stackweave.internal.definitions.properties.Descriptors;
import io.stackweave.internal.definitions.properties.Descriptors.Commonest;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code thread-live}, {@code fd-live} and a dump's descriptors, against known leaks and /proc. */
class LeakedHandlesIT {
  private static final Path CLASSES = AgentJar.path().resolveSibling("leaky-host");

  @TempDir Path folder;

  @BeforeAll
  static void compile() {
    Path source = AgentJar.path().resolveSibling("test-classes/hosts/Leaky.java");
    Command.of(Jdk.JDK17.tool("javac"), "--release", "8", "-d", CLASSES, source).run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK8", "JDK25"})
  void eachLeakIsCountedAtItsLine(Jdk jdk) throws Exception {
    try (Child host = start(jdk, "leak")) {
      long pid = host.process().pid();
      long before = openIn(pid);
      Path descriptors = folder.resolve("descriptors.json"),
          threads = folder.resolve("threads.json");
      String port;
      try (Child memory = profile(pid, "native-live", folder.resolve("memory.json"));
          Child opens = profile(pid, "fd-live", descriptors);
          Child starts = profile(pid, "thread-live", threads)) {
        // Its hooks go, and the others' must stay.
        end(memory);
        Files.createFile(folder.resolve("go"));
        port = host.awaitOutput("leaked to port (\\d+)\\.").group(1);
        end(opens);
        end(starts);
      }

      String open = convert(descriptors, "collapsed");
      assertThat(sum(open, "forgetFiles;.*;file")).as(open).isEqualTo(200);
      assertThat(sum(open, "forgetSocket;.*;socket")).isEqualTo(20);
      assertThat(sum(open, "forgetPipe;.*;pipe")).isEqualTo(40);
      assertThat(sum(open, "forgetSelector;.*;epoll")).isEqualTo(20);
      assertThat(
              Stream.of("file", "socket", "pipe", "epoll", "eventfd")
                  .map(kind -> sum(open, "natively;.*;forget;" + kind)))
          .containsExactly(6L, 3L, 3L, 1L, 1L);
      assertThat(open).doesNotContain("tidy");
      // The JVM may have opened a few of its own to be attached to.
      assertThat(sum(open, "")).isBetween(openIn(pid) - before - 4, openIn(pid) - before);
      assertThat(convert(descriptors, "text"))
          .containsPattern(
              "By calling line.*\\n +100 +\\S+ +Leaky.forgetFiles \\(Leaky.java:\\d+\\)")
          .doesNotContain("Lost");

      String alive = convert(threads, "collapsed");
      assertThat(sum(alive, "forgetPools;.*;thread")).as(alive).isEqualTo(60);
      assertThat(sum(alive, "natively;.*;forget;thread")).isEqualTo(2);
      assertThat(alive).doesNotContain("tidy");
      assertThat(convert(threads, "text"))
          .containsPattern("By calling line.*\\n +60 +\\S+ +Leaky.forgetPools ");

      checkDumps(pid, "127.0.0.1:" + port);
    }
  }

  @Tag("matrix")
  @ParameterizedTest
  @EnumSource(names = {"JDK11", "JDK17", "JDK21"})
  void andOnTheOtherReleases(Jdk jdk) throws Exception {
    eachLeakIsCountedAtItsLine(jdk);
  }

  @Test
  void descriptorsThatPassNoHookAreCountedAsLost() throws Exception {
    try (Child host = start(Jdk.JDK17, "unseen")) {
      Path file = folder.resolve("descriptors.json");
      try (Child opens = profile(host.process().pid(), "fd-live", file)) {
        Files.createFile(folder.resolve("go"));
        host.awaitOutput("leaked to port");
        end(opens);
      }
      assertThat(Inputs.read(file, Optional.empty()).header().lost()).isBetween(48L, 52L);
      assertThat(convert(file, "text")).containsPattern("No stack is known for \\d+ descriptors");
    }
  }

  @Test
  void anIntervalIsRefused() {
    try (Child profile = launcher("profile", 1, "-e", "fd-live", "-i", "10ms").start()) {
      assertThat(profile.awaitExit()).isEqualTo(2);
      assertThat(profile.err()).contains("fd-live counts every one; leave the interval out");
    }
  }

  private void checkDumps(long pid, String peer) throws IOException {
    Path saved = folder.resolve("dump.otf2.zip"), text = folder.resolve("dump.txt");
    launcher("dump", pid, "-o", saved).run();
    launcher("dump", pid, "--outside", "-o", text).run();
    for (Path file : List.of(saved, text)) {
      Descriptors open = Descriptors.of(Inputs.read(file, Optional.empty()).header()).orElseThrow();
      // The probe's link to the command is one.
      assertThat(open.total()).isBetween(openIn(pid), openIn(pid) + 1);
      assertThat(open.kinds()).containsEntry("epoll", 21L);
      assertThat(open.file()).isEqualTo(new Commonest(folder.toRealPath() + "/ledger.txt", 200));
      assertThat(open.peer()).isEqualTo(new Commonest(peer, 20)).isEqualTo(open.closeWaitPeer());
      assertThat(open.closeWait()).isEqualTo(20);
      assertThat(open.limit()).isGreaterThan(open.total());
    }
    // The threads that began in a hook show no sign of it.
    assertThat(Files.readString(text)).contains("stay").doesNotContain("libstackweave");
  }

  private Child start(Jdk jdk, String scene) {
    Path library = NativeLibraries.build("hosts/leaky.c", "libleaky.so", "-pthread");
    return AgentJar.ready(jdk.java("-Xmx64m", "-cp", CLASSES, "Leaky", folder, library, scene));
  }

  private static Child profile(long pid, String event, Path file) {
    Child profile = launcher("profile", pid, "-e", event, "-d", "5m", "-o", file).start();
    profile.awaitOutput("Ctrl-C ends it early");
    return profile;
  }

  private static void end(Child profile) {
    profile.process().destroy();
    profile.awaitSuccess();
  }

  private static String convert(Path file, String format) throws IOException {
    return new RecordedCapture(Inputs.read(file, Optional.empty())).render(format);
  }

  private static long openIn(long pid) {
    return new File("/proc/" + pid + "/fd").list().length;
  }

  private static long sum(String collapsed, String end) {
    return Pattern.compile("(?m)" + end + " (\\d+)$")
        .matcher(collapsed)
        .results()
        .mapToLong(line -> Long.parseLong(line.group(1)))
        .sum();
  }
}
