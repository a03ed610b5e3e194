package io.stackweave.agent.command;

import static io.stackweave.agent.command.PlainHost.launcher;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stackweave.agent.AgentJar;
import io.stackweave.agent.Jmx;
import io.stackweave.internal.threads.KernelStacks;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernel's frames and counters, taken by root for a JVM of another user. */
@Tag("slow")
class KernelCountersIT {
  private static final String OTHER_USER = "--reuid 61234 --regid 61235 --clear-groups";
  private static final Path SOURCE =
      AgentJar.path().resolveSibling("test-classes/hosts/Kernelward.java");

  @TempDir static Path folder;

  @BeforeAll
  static void compile() throws IOException {
    assumeTrue(KernelStacks.areReadable(), "only root sees into the kernel");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Command.of(Jdk.JDK17.tool("javac"), "-d", folder, SOURCE).run();
  }

  @Test
  void kernelFramesStandUnderTheLineThatCalled() throws Exception {
    try (Child host = host(Jdk.JDK17, false, 0)) {
      tell(host, "read");
      Path saved = folder.resolve("cpu.json");
      launcher("profile", pid(host), "--kernel", "-d", "2s", "-i", "2ms", "-o", saved).run();

      String stacks = launcher("convert", saved, "-", "-f", "collapsed").run();
      long inKernel = sum(stacks, "vfs_read_\\[k]");
      assertThat(inKernel).isPositive();
      assertThat(sum(stacks, "readAndThink;java.io.FileInputStream.read;.*;vfs_read"))
          .isCloseTo(inKernel, withinPercentage(5));
      assertThat(sum(stacks, "Kernelward.think;.*vfs_read")).isZero();
      int line = Files.readAllLines(SOURCE).indexOf(lineThatReads()) + 1;
      assertThat(launcher("convert", saved, "-", "-f", "text").run())
          .contains("Kernelward.java:" + line, "[kernel]");
      for (String format : List.of("jfr", "collapsed")) {
        Path other = folder.resolve("cpu." + format);
        launcher("convert", saved, other).run();
        assertThat(sum(launcher("convert", other, "-", "-f", "collapsed").run(), "vfs_read_\\[k]"))
            .as(format)
            .isEqualTo(sum(stacks, "vfs_read_\\[k]"));
      }
    }
  }

  @Test
  void faultsAndSwitchesAreCountedWhereTheyHappen() throws Exception {
    try (Child host = host(Jdk.JDK25, false, 0)) {
      assertFaultsAreCounted(host);

      // A signal that cut a nap short would add switches of its own.
      String stacks = during(host, "nap", "-e", "context-switches", "-i", "3", "--kernel");
      assertThat(sum(stacks, "Kernelward.nap;.*epoll_\\w*wait_\\[k];.*schedule_hrtimeout"))
          .isCloseTo(1000, withinPercentage(10));
    }
  }

  @Test
  void aSleeperShowsItsKernelStack() throws Exception {
    try (Child host = host(Jdk.JDK17, true, 1)) {
      String read = "pipe_read";
      Jmx.await("main reads", () -> launcher("dump", pid(host), "-t", "main").run().contains(read));

      assertThat(launcher("dump", pid(host), "-t", "idle-0").run()).doesNotContain("\tkernel ");
      assertThat(launcher("dump", pid(host), "-t", "idle-0", "--kernel").run())
          .containsPattern("\tkernel \\w*futex");
      assertThat(launcher("dump", pid(host), "-t", "main", "--outside").run()).contains(read);
      assertThat(
              launcher("profile", pid(host), "-e", "wall", "--kernel", "-d", "500ms")
                  .with("-f", "collapsed")
                  .run())
          .containsPattern("Kernelward.main;.*;vfs_read_\\[k];\\w*pipe_read_\\[k]");
    }
  }

  @Test
  void withNoRightTheMessageNamesCauseAndCure() throws Exception {
    int paranoid = Integer.parseInt(setting("perf_event_paranoid"));
    assumeTrue(paranoid >= 2, "everybody may see the kernel's frames here");
    try (Child host = AgentJar.ready(withNoCapability(java(Jdk.JDK17, 0)));
        Child profile = withNoCapability(launcher("profile", pid(host), "--kernel")).start()) {
      assertThat(profile.awaitExit()).isEqualTo(1);
      assertThat(profile.err())
          .contains("perf_event_paranoid is " + paranoid, "sudo", "--cap-add", "securityContext");
    }
  }

  @Test
  @Tag("matrix")
  void thousandsOfThreadsTakeBoundedMemoryAndNoDescriptors() throws Exception {
    try (Child host = host(Jdk.JDK17, true, 3000);
        Child profile = launcher("profile", pid(host), "--kernel", "-f", "collapsed").start()) {
      Jmx.await("the counters", () -> counters(profile) == 512);
      tell(host, "read");
      Thread.sleep(3000);

      assertThat(counters(profile)).isLessThanOrEqualTo(512);
      assertThat(Path.of("/proc/" + pid(profile) + "/fd").toFile().list()).hasSizeLessThan(50);
      profile.process().destroy();
      assertThat(sum(profile.awaitSuccess(), "readAndThink;.*vfs_read")).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("matrix")
  void theKernelsShareAgreesWithPerf(boolean inContainer) throws Exception {
    Path perf = Oracles.program("perf");
    Path data = folder.resolve("perf.data");
    try (Child host = host(Jdk.JDK25, inContainer, 0)) {
      tell(host, "read");
      String ours;
      try (Child peer =
          Command.of(perf, "record", "-e", "cpu-clock", "-F", "997", "-N", "-o", data)
              .with("-p", pid(host), "--", Oracles.program("sleep"), "9")
              .start()) {
        ours =
            launcher("profile", pid(host), "--kernel", "-d", "8s", "-i", "2ms", "-t", "reader")
                .with("-f", "collapsed")
                .run();
        peer.awaitSuccess();
      }
      List<String> leaves =
          Command.of(perf, "script", "-f", "-i", data, "--comms", "reader", "-F", "ip,sym")
              .run()
              .lines()
              .map(String::strip)
              .toList();
      Map<String, Long> inKernel =
          leaves.stream()
              .filter(leaf -> leaf.startsWith("ffff"))
              .collect(
                  Collectors.groupingBy(leaf -> leaf.split(" ", -1)[1], Collectors.counting()));
      var top = Collections.max(inKernel.entrySet(), Map.Entry.comparingByValue());
      double share = 100.0 * inKernel.values().stream().mapToLong(n -> n).sum() / leaves.size();
      double topShare = 100.0 * top.getValue() / leaves.size();
      double ourShare = 100.0 * sum(ours, "_\\[k] \\d") / sum(ours, "");
      double ourTop = 100.0 * sum(ours, ";" + top.getKey() + "_\\[k] \\d") / sum(ours, "");
      System.out.printf(
          "kernel %.1f%%, perf %.1f%%; %s %.1f%%, perf %.1f%%; gaps %d of %d%n",
          ourShare, share, top.getKey(), ourTop, topShare, sum(ours, "gap"), sum(ours, ""));

      assertThat(ourShare).isCloseTo(share, within(5.0));
      assertThat(ourTop).isCloseTo(topShare, within(5.0));
    }
  }

  private static void assertFaultsAreCounted(Child host) throws Exception {
    String stacks = during(host, "touch", "-e", "page-faults");
    Matcher truth = host.awaitOutput("few (\\d+) many (\\d+)");
    for (String site : List.of("few", "many")) {
      long faults = Long.parseLong(truth.group(site.equals("few") ? 1 : 2));
      long counted = sum(stacks, "Kernelward." + site + ";");
      System.out.println(site + ": " + counted + " of " + faults + " faults");
      // With huge pages there are too few for more than a sample or two.
      assertThat(counted).as(site).isCloseTo(faults, within(Math.max(200, faults / 10)));
    }
  }

  /** The stacks of the main thread, in a profile that lasts as long as one of the host's deeds. */
  private static String during(Child host, String deed, Object... options) throws Exception {
    try (Child profile =
        launcher("profile", pid(host), "-d", "5m", "-t", "main", "-f", "collapsed")
            .with(options)
            .start()) {
      Callable<Boolean> counting = () -> !profile.process().isAlive() || counters(profile) > 0;
      Jmx.await("the counter", counting);
      assertThat(profile.process().isAlive()).as(profile.err()).isTrue();
      tell(host, deed);
      profile.process().destroy();
      return profile.awaitSuccess();
    }
  }

  private static long counters(Child command) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + pid(command) + "/maps")).stream()
        .filter(line -> line.endsWith("[perf_event]"))
        .count();
  }

  private static Child host(Jdk jdk, boolean inContainer, int idleThreads) {
    Command host =
        java(jdk, idleThreads)
            .under((Object[]) (Oracles.program("setpriv") + " " + OTHER_USER).split(" "));
    return AgentJar.ready(
        inContainer
            ? host.under(Oracles.program("unshare"), "-pf", "--kill-child", "--mount-proc")
            : host);
  }

  private static Command java(Jdk jdk, int idleThreads) {
    return Command.of(jdk.tool("java"), "-Xmx64m", "-cp", folder, "Kernelward", idleThreads)
        .in(folder);
  }

  private static Command withNoCapability(Command command) {
    return command.under(Oracles.program("setpriv"), "--bounding-set=-all", "--inh-caps=-all");
  }

  /** In a container, the JVM is the child of the process that was started. */
  private static long pid(Child child) {
    ProcessHandle process = child.process().toHandle();
    return process.info().command().orElse("").endsWith("unshare")
        ? process.children().findFirst().orElseThrow().pid()
        : process.pid();
  }

  private static void tell(Child host, String deed) throws IOException {
    host.process().getOutputStream().write((deed + "\n").getBytes(UTF_8));
    host.process().getOutputStream().flush();
    host.awaitOutput("did " + deed);
  }

  private static long sum(String collapsed, String regex) {
    return collapsed
        .lines()
        .filter(Pattern.compile(regex).asPredicate())
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }

  private static String lineThatReads() throws IOException {
    return Files.readAllLines(SOURCE).stream()
        .filter(line -> line.contains("The line that reads"))
        .findFirst()
        .orElseThrow();
  }

  private static String setting(String name) throws IOException {
    return Files.readAllLines(Path.of("/proc/sys/kernel", name)).get(0);
  }
}
