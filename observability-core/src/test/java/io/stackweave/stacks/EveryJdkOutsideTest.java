package io.stackweave.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.outside.Outside;
import io.stackweave.outside.Dump;
import io.stackweave.outside.Subject;
import io.stackweave.stacks.EveryJdkTest.Installed;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads each release from outside: those that scripts/every-jdk names, or else those of CI. */
class EveryJdkOutsideTest {
  private static final boolean THOROUGH = Boolean.getBoolean("jdk.thorough");
  private static final String[] ALL_INLINING = Stacks.ALL_INLINING.toArray(String[]::new);
  private static final Pattern JSTACK_FRAME =
      Pattern.compile("\tat ([^(]+)\\((?:.*?:(\\d+)|[^:)]*)\\)");

  /** A JDK is looked for only when its test runs, so that a missing one skips no other. */
  interface Home {
    Path get();
  }

  static Stream<Named<Home>> jdks() {
    return System.getProperty("jdk.homes") != null
        ? EveryJdkTest.jdks().map(EveryJdkOutsideTest::named)
        : Stream.of(Jdk.values()).map(jdk -> Named.of(jdk.name(), jdk::home));
  }

  /** The slower checks run on the oldest and the newest, unless all are asked for. */
  static Stream<Named<Home>> someJdks() {
    return jdks().filter(jdk -> THOROUGH || jdk.getName().matches("JDK(8|25)"));
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("jdks")
  void aJvmThatRefusesAttachingShowsMixedStacksNamesAndLocks(Home jdk) throws Exception {
    try (Subject subject = Subject.start(jdk.get(), "-XX:+DisableAttachMechanism")) {
      Dump dump = subject.settledDump();
      dump.assertChain(Subject.LONG_NAME, "sleep");
      dump.assertWaits();

      String spinner = "spinner-" + Subject.LONG_NAME;
      subject.order("spin");
      subject.dumpWhen(now -> now.isIn(spinner, "subject_spin")).assertChain(spinner, "spin");
      Dump cpu = profileUntil(subject, "event=cpu", spinner);
      cpu.assertChain(spinner, "spin");
      assertThat(cpu.samples(Subject.LONG_NAME)).isEmpty();
      Dump wall = profileUntil(subject, "event=wall interval=10ms", spinner);
      wall.assertChain(spinner, "spin");
      wall.assertChain(Subject.LONG_NAME, "sleep");

      subject.order("woken");
      assertThat(subject.child.out()).contains("woken 0 times");
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("someJdks")
  void javaFramesAreThoseOfJstack(Home jdk) throws Exception {
    Path jstack = jdk.get().resolve("bin/jstack");
    Oracles.require(Files.isExecutable(jstack), jstack.toString());
    try (Subject subject = Subject.start(jdk.get(), "-Xbatch")) {
      Dump dump = subject.settledDump();
      String theirs = Command.of(jstack, subject.pid).run();

      for (String name :
          "main compiled sleeper waiter acceptor holder left wants-monitor wants-lock Finalizer"
              .split(" ", -1)) {
        String entry = theirs.substring(theirs.indexOf("\n\"" + name + "\" ")).split("\n\n", 2)[0];
        Sample sample = dump.only(name);
        assertThat(entry)
            .contains(" #" + dump.thread(sample).javaId() + " ", "State: " + sample.state());
        assertThat(asInJstack(dump.stack(sample))).as(name).isNotEmpty().isEqualTo(framesOf(entry));
      }
      assertThat(dump.stack(dump.only("compiled"))).anyMatch(frame -> frame.tier() > 0);
    }
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource("someJdks")
  void everySampledCallCanHappen(Home jdk, @TempDir Path folder) throws Exception {
    CallGraph graph = new CallGraph(1, 6, "GraphHost");
    Path template = Files.write(folder.resolve("template"), graph.generate("generated/C0000000"));
    int checked = 0;
    int whole = 0;
    try (Subject subject =
        new Subject(
            Subject.command(jdk.get(), "GraphHost", ALL_INLINING)
                .with(Subject.library(), template))) {
      while (checked < (THOROUGH ? 4_000 : 300)) {
        Dump profile =
            new Dump(subject.profile("event=wall interval=1ms duration=2s threads=generated.*"));
        for (Sample sample : profile.recording().samples()) {
          List<String> names = profile.names(sample);
          // A thread that is starting or ending has no graph on its stack.
          if (names.stream().anyMatch(name -> name.matches("generated.*|GraphHost.hub"))) {
            String prefix = profile.thread(sample).name() + ".";
            assertThat(CallGraphOracle.problem(profile.stack(sample), graph, prefix))
                .as(() -> describe(profile.stack(sample)))
                .isNull();
            checked++;
            whole += Stacks.isWhole(profile.stack(sample)) ? 1 : 0;
          }
        }
      }
    }
    System.out.printf("%s: %d samples, none wrong; %d whole%n", jdk.get(), checked, whole);
    assertThat(whole).isGreaterThan(checked * 9 / 10);
  }

  private static String describe(List<Frame> stack) {
    return stack.stream()
        .map(frame -> frame.name() + ":" + frame.source().line() + " " + frame.kind())
        .collect(Collectors.joining("\n"));
  }

  private static Named<Home> named(Installed jdk) {
    return Named.of("JDK" + jdk.release(), jdk::home);
  }

  /** A busy machine may leave a thread without a core for the whole of a short profile. */
  private static Dump profileUntil(Subject subject, String options, String thread)
      throws Exception {
    try (Outside outside = subject.open()) {
      for (int millis = 150; ; millis *= 2) {
        CaptureOptions next = CaptureOptions.parse(options + " duration=" + millis + "ms");
        Dump profile = new Dump(outside.profile(next, () -> false));
        if (profile.samples(thread).count() > 1 || millis > 30_000) {
          return profile;
        }
      }
    }
  }

  /** jstack names a lambda's class by its address, or leaves it out. */
  private static List<String> asInJstack(List<Frame> stack) {
    return stack.stream()
        .filter(frame -> frame.kind().isJava() && !frame.name().contains("$$Lambda"))
        .map(frame -> frame.name() + ":" + Math.max(0, frame.source().line()))
        .toList();
  }

  private static List<String> framesOf(String entry) {
    return JSTACK_FRAME
        .matcher(entry)
        .results()
        .filter(frame -> !frame.group(1).contains("$$Lambda"))
        .map(EveryJdkOutsideTest::nameAndLine)
        .toList();
  }

  private static String nameAndLine(MatchResult frame) {
    return frame.group(1) + ":" + (frame.group(2) == null ? "0" : frame.group(2));
  }
}
