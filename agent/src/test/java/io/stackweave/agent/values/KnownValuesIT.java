package io.stackweave.agent.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.EmulatedJdk;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares a dump's values with those that generated programs are known to have. */
class KnownValuesIT {
  private static final Pattern VARIABLE = Pattern.compile("\t#   ([\\w, ]+) = (.*)");

  /** 60 threads stand in 9 chains of 5 methods. */
  private static final int WAITING_FRAMES = 60 * 9 * 5;

  @TempDir static Path classes;

  @BeforeAll
  static void generate() throws IOException {
    Files.writeString(classes.resolve("Chains.java"), Chains.source(Long.getLong("seed", 33)));
    Programs.compile("Stage", classes, "-g");
  }

  @ParameterizedTest
  @CsvSource({"JDK8, -XX:+UseParallelGC", "JDK25, -XX:+UseG1GC -Dvirtual=true"})
  void noValueIsWrong(Jdk jdk, String flags) {
    assertThat(read(jdk, flags, 2).shareKnown()).isGreaterThanOrEqualTo(0.95);
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK8, -XX:+UseParallelGC",
    "JDK8, -XX:+UseG1GC",
    "JDK8, -XX:+UseConcMarkSweepGC",
    "JDK11, -XX:+UseG1GC",
    "JDK17, -XX:+UseG1GC",
    "JDK17, -XX:+UseSerialGC -XX:-UseCompressedOops",
    "JDK17, -XX:+UseZGC",
    "JDK17, -XX:+UseShenandoahGC",
    "JDK21, -XX:+UseParallelGC -Dvirtual=true",
    "JDK24, -XX:+UseG1GC -Dvirtual=true",
    "JDK25, -XX:+UseG1GC -Dvirtual=true -Xmx8g",
    "JDK25, -XX:+UseShenandoahGC -XX:+UseCompactObjectHeaders -Dvirtual=true",
    "JDK25, -XX:+UseZGC -Dvirtual=true"
  })
  void norUnderOtherCollectors(Jdk jdk, String flags) {
    Tally tally = read(jdk, flags, 4);

    assertThat(tally.known).isGreaterThan(100_000);
    assertThat(tally.shareKnown()).isGreaterThanOrEqualTo(0.95);
  }

  @Tag("matrix")
  @Test
  void norOnAarch64() throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String script =
        """
        export STACKWEAVE_SYMBOLS_PATH=/none
        %s >host.log &
        until grep -q ready host.log; do sleep 1; done
        kill -STOP $!
        %s dump --outside --values $! >/job/dump.txt
        kill -KILL $!
        """
            .formatted(
                jdk.java("-Xmx128m", "-Xbatch", "-cp", "/job", "Stage"),
                jdk.java("-XX:TieredStopAtLevel=1", "-jar", AgentJar.path()));
    jdk.boot(classes, script).run();
    Tally tally = new Tally();
    tally.add(Files.readString(classes.resolve("dump.txt")));

    System.out.println("AArch64: " + tally);
    assertThat(tally.wrong.stream().limit(20)).isEmpty();
    assertThat(tally.known).isGreaterThan(10_000);
  }

  /** Every second dump is from outside, as all are of a JVM that cannot take the probe. */
  private static Tally read(Jdk jdk, String flags, int dumps) {
    Tally tally = new Tally();
    try (Child jvm =
        AgentJar.ready(
            jdk.java("-Xmx128m", "-Xmn8m", "-Xbatch", "-cp", classes)
                .with((Object[]) flags.split(" "))
                .with("Stage"))) {
      for (int dump = 0; dump < dumps; dump++) {
        long pid = jvm.process().pid();
        tally.add(
            dump % 2 == 0
                ? Programs.command("dump", pid, "--values")
                : Programs.command("dump", pid, "--values", "--outside"));
      }
    }
    System.out.println(jdk + " " + flags + ": " + tally);
    assertThat(tally.wrong.stream().limit(20)).isEmpty();
    assertThat(tally.known).isGreaterThan(15_000L * dumps);
    // Otherwise the program has missed its aim.
    assertThat(tally.unknown)
        .containsKeys("<unknown: optimized away>", "<unknown: no longer used>");
    assertThat(tally.inlined).isPositive();
    return tally;
  }

  private static final class Tally {
    final List<String> wrong = new ArrayList<>();
    final Map<String, Integer> unknown = new TreeMap<>();
    long dumps, frames, known, live, liveKnown, inlined, ofRunning;

    void add(String dump) {
      dumps++;
      for (String thread : dump.split("\n\n", -1)) {
        boolean waits = thread.startsWith("\"waiting-");
        if (waits || thread.startsWith("\"running-")) {
          for (String frame : thread.split("\n\tat ", -1)) {
            if (frame.startsWith("Chains.link")) {
              add(frame, waits ? Integer.parseInt(thread.split("[-\"]", 4)[2]) : -1);
            }
          }
        }
      }
    }

    /** A running thread's number is -1. Its frames may be anywhere in their methods. */
    private void add(String frame, int thread) {
      frames += thread >= 0 ? 1 : 0;
      inlined += frame.contains("# inlined") ? 1 : 0;
      Matcher variable = VARIABLE.matcher(frame);
      boolean seeded = variable.find() && variable.group().matches(".*seed = \\d+");
      if (thread >= 0 && (!seeded || Integer.parseInt(variable.group(2)) / 100 != thread)) {
        wrong.add(frame);
      }
      if (!seeded) {
        return;
      }
      int seed = Integer.parseInt(variable.group(2));
      while (variable.find()) {
        for (String name : variable.group(1).split(", ", -1)) {
          if (name.contains("_")) {
            add(name.split("_", -1), variable.group(2), seed, thread >= 0, frame);
          }
        }
      }
    }

    private void add(String[] name, String value, int seed, boolean waits, String frame) {
      Sort sort = Sort.valueOf(name[1]);
      boolean counts = waits && name[0].equals("live");
      live += counts ? 1 : 0;
      if (value.startsWith("<unknown")) {
        unknown.merge(value, 1, Integer::sum);
      } else if (value.equals(sort.expected(seed, Integer.parseInt(name[2])))) {
        known++;
        liveKnown += counts ? 1 : 0;
        ofRunning += waits ? 0 : 1;
      } else if (waits || !value.equals(sort.expected(seed, -1))) {
        wrong.add(String.join("_", name) + " = " + value + " in " + frame.lines().toList().get(0));
      }
    }

    /** A frame that is missing counts against it. */
    double shareKnown() {
      return (double) liveKnown / live * frames / (dumps * WAITING_FRAMES);
    }

    @Override
    public String toString() {
      return "%d right (%d in running threads), %d wrong; %.1f%% of the live ones known; %s"
          .formatted(known, ofRunning, wrong.size(), 100 * shareKnown(), unknown);
    }
  }
}
