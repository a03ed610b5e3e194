package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Starved;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Leaves a host from nothing to plenty of each resource, and takes a dump and a profile at each
 * step. The steps go upwards in one JVM, so that the first that succeeds finds nothing loaded. A
 * twin that is asked for nothing is the control. {@code scripts/sweep} takes all the steps, under
 * every collector.
 */
@Tag("slow")
class SweepIT {
  private static final boolean LONG = Boolean.getBoolean("sweep.long");
  private static final String CURE = "(?s).*(Raise|raise|Save it).*";

  /** Whatever is allocated in a nearly full heap brings its next collection forward. */
  private static final int EXTRA_FULL_COLLECTIONS = 2;

  /** In MB. With less, a concurrent collector cannot keep even the control alive. */
  private static final int LEAST_CONCURRENT_HEAP = 8;

  private enum Way {
    COMMAND,
    MBEAN
  }

  private enum Resource {
    /** In MB, as are the next two. */
    HEAP(
        List.of(4, 9, 12, 16, 64),
        List.of(3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 20, 24, 32, 64)),
    METASPACE(List.of(1, 4, 7, 20), List.of(1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 13, 14, 16, 20)),
    ADDRESS_SPACE(List.of(), List.of(32, 64, 128, 200, 260, 330, 400, 1024)),
    DESCRIPTORS(List.of(0, 2, 64), List.of(0, 1, 2, 3, 4, 8, 15, 17, 24, 64)),
    /** In KB. */
    DIRECT_MEMORY(List.of(), List.of(0, 16, 128, 512, 2048, 6000)),
    PENDING_SIGNALS(List.of(), List.of(0, 1, 4, 16, 4096));

    @SuppressWarnings("ImmutableEnumChecker") // It is immutable.
    final List<Integer> steps;

    Resource(List<Integer> few, List<Integer> all) {
      steps = LONG ? all : few;
    }
  }

  @TempDir Path folder;

  private int asked;

  @TestFactory
  Stream<DynamicTest> theHostLivesAndEachRequestGetsAResultOrACure() {
    List<DynamicTest> sweeps = new ArrayList<>();
    for (String release : chosen("jdks", "17")) {
      for (String collector : chosen("collectors", "G1,Parallel,Z")) {
        for (String name :
            chosen(
                "resources",
                "heap,metaspace,address_space,descriptors,direct_memory,pending_signals")) {
          Resource resource = Resource.valueOf(name.toUpperCase(Locale.ROOT));
          for (String wayName : chosen("ways", "command,mbean")) {
            Way way = Way.valueOf(wayName.toUpperCase(Locale.ROOT));
            if (!steps(collector, resource, way).isEmpty()) {
              sweeps.add(
                  DynamicTest.dynamicTest(
                      String.join(" ", release, collector, name, way.name()),
                      () -> sweep(Jdk.valueOf("JDK" + release), collector, resource, way)));
            }
          }
        }
      }
    }
    return sweeps.stream();
  }

  private static List<String> chosen(String name, String fallback) {
    return List.of(System.getProperty("sweep." + name, fallback).split(",", -1));
  }

  private static List<Integer> steps(String collector, Resource resource, Way way) {
    boolean heap = resource == Resource.HEAP;
    if (!LONG && !collector.equals("G1")) {
      return heap && way == Way.MBEAN ? List.of(9, 64) : List.of();
    }
    int least = heap && collector.matches("Z|Shenandoah") ? LEAST_CONCURRENT_HEAP : 0;
    return LONG || heap || way == Way.MBEAN
        ? resource.steps.stream().filter(step -> step >= least).toList()
        : List.of();
  }

  private void sweep(Jdk jdk, String collector, Resource resource, Way way) throws IOException {
    GcLog hostLog = new GcLog(Files.createTempFile(folder, "host", ".log"));
    GcLog controlLog = new GcLog(Files.createTempFile(folder, "control", ".log"));
    Object[] agent = {AgentJar.flag("start-delay=0s"), "-Dmbean=true"};
    try (Child control = starved(jdk, collector, controlLog).start();
        Child host =
            AgentJar.ready(
                starved(jdk, collector, hostLog, way == Way.MBEAN ? agent : new Object[0]))) {
      control.awaitOutput("ready");
      List<String> outcomes = List.of();
      for (int step : steps(collector, resource, way)) {
        for (Child twin : List.of(control, host)) {
          leave(twin, resource, step);
          ask(twin, "work");
        }
        hostLog.sinceLastLook();
        controlLog.sinceLastLook();
        outcomes =
            way == Way.MBEAN ? List.of(ask(host, "mbean").split(" \\| ", -1)) : commands(host);
        ask(host, "work");
        ask(control, "work");
        GcLog.Cost cost = hostLog.sinceLastLook();
        GcLog.Cost usual = controlLog.sinceLastLook();

        String seen =
            "%s %s %s %d by %s: %s, and the control %s: %s"
                .formatted(jdk, collector, resource, step, way, cost, usual, outcomes);
        System.out.println(seen);
        assertThat(outcomes).as(seen).allMatch(said -> said.equals("done") || said.matches(CURE));
        // Where the control is in trouble too, chance decides how often.
        assertThat(cost.full())
            .as(seen)
            .isLessThanOrEqualTo(2 * usual.full() + EXTRA_FULL_COLLECTIONS);
        assertThat(cost.stalls() == 0 || usual.stalls() > 0).as(seen).isTrue();
      }
      assertThat(outcomes).as("with plenty").containsOnly("done");
      assertThat(host.err()).doesNotContain("Exception in thread");
    }
  }

  private static Command starved(Jdk jdk, String collector, GcLog log, Object... flags) {
    return jdk.java("-cp", AgentJar.testClasses(), "-Xmx128m", "-XX:+ExitOnOutOfMemoryError")
        .with("-XX:+Use" + collector + "GC", log.flag())
        .with("-XX:MaxMetaspaceSize=48m", "-XX:MaxDirectMemorySize=8m")
        .with(flags)
        .with(Starved.class.getName())
        .under("sh", "-c", "ulimit -n 512 && exec \"$@\"", "sh");
  }

  private static List<String> commands(Child host) {
    long pid = host.process().pid();
    List<String> outcomes = new ArrayList<>();
    for (Command command :
        List.of(
            AgentJar.commandLine("dump", pid),
            AgentJar.commandLine(
                "profile",
                pid,
                "-e",
                "wall",
                "-i",
                "2ms",
                "-d",
                "300ms",
                "-f",
                "collapsed",
                "-o",
                "-"))) {
      try (Child run = command.start()) {
        outcomes.add(
            run.awaitExit() == 0 && run.out().contains("Starved.workOn")
                ? "done"
                : run.err().strip());
      }
    }
    return outcomes;
  }

  private void leave(Child host, Resource resource, int amount) throws IOException {
    long pid = host.process().pid();
    switch (resource) {
      case ADDRESS_SPACE -> {
        String usedKb =
            Files.readString(Path.of("/proc/" + pid + "/status"))
                .replaceAll("(?s).*VmSize:\\s*(\\d+).*", "$1");
        limit(pid, "--as=" + ((Long.parseLong(usedKb) << 10) + ((long) amount << 20)) + ":");
      }
      case PENDING_SIGNALS -> limit(pid, "--sigpending=" + amount + ":");
      default -> ask(host, resource.name().toLowerCase(Locale.ROOT) + " " + amount);
    }
  }

  private static void limit(long pid, String limit) {
    Command.of(Oracles.program("prlimit"), "--pid", pid, limit).run();
  }

  private String ask(Child host, String request) throws IOException {
    OutputStream in = host.process().getOutputStream();
    in.write((++asked + " " + request + "\n").getBytes(StandardCharsets.UTF_8));
    in.flush();
    return host.awaitOutput("answer " + asked + " (.*) \\.\n").group(1);
  }
}
