package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stackweave.CaptureOptions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.process.HangCheck;
import io.stackweave.internal.threads.TaskFiles;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import io.stackweave.walker.FrameWalker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OtherProcessTest {
  private static final String SPINNER = "spinner-" + Subject.LONG_NAME;

  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:-UseCompressedOops -XX:-UseCompressedClassPointers -XX:-CompactStrings",
    "JDK21, -XX:+UnlockExperimentalVMOptions -XX:LockingMode=2 -XX:-UsePerfData",
    "JDK25, -XX:+UseCompactObjectHeaders -XX:+UseShenandoahGC",
    "JDK17, -XX:+UseZGC",
    "JDK25, -XX:+UseZGC",
    // The old generation moves the lock, and its holder sleeps on with the earlier address.
    "JDK25, -XX:+UseZGC -XX:ZFragmentationLimit=0 -XX:ZYoungCompactionLimit=100",
  })
  void namesAndLocksAreReadInEachLayoutOfTheHeap(Jdk jdk, String flags) throws Exception {
    try (Subject subject = Subject.start(jdk.home(), flags.split(" ", -1))) {
      subject.order("collect");
      Dump dump = subject.settledDump();

      dump.assertChain(Subject.LONG_NAME, "sleep");
      dump.assertWaits();
      assertThat(dump.text()).doesNotContain("virtual threads");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void aVirtualThreadOnACarrierIsSaidToHaveItsName(Jdk jdk) throws Exception {
    try (Subject subject = Subject.start(jdk.home())) {
      subject.order("virtual");

      assertThat(subject.settledDump().text()).contains("is shown under the carrier's name");
    }
  }

  @Test
  void aHeapThatCannotBeReadLeavesTheKernelsNames(@TempDir Path folder) throws Exception {
    // Only libjvm's symbol table leads to the generations of ZGC.
    Path server = Jdk.JDK25.home().resolve("lib/server");
    Path stripped = folder.resolve("libjvm.so");
    Command.of("strip", "-o", stripped, server.resolve("libjvm.so")).run();
    Object[] unshare = {Oracles.program("unshare"), "--map-root-user", "--mount"};
    Command java =
        Subject.command(Jdk.JDK25.home(), "Subject", "-XX:+UseZGC").with(Subject.library());
    try (Subject subject =
        new Subject(withMount(java, unshare, stripped, server.resolve("libjvm.so")))) {
      Dump dump = subject.settledDump();

      assertThat(dump.isIn("wants-monitor", "Subject.waitOn")).isTrue();
      assertThat(dump.text()).contains("ZGC hides", "\n\"Größenprüfun");
    }
  }

  @Test
  void moreBusyThreadsThanCoresAreEachCopied() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      for (int i = 0; i < 8; i++) {
        subject.tell("spin");
      }
      Dump dump =
          subject.dumpWhen(
              now ->
                  now.samples(SPINNER)
                          .filter(sample -> now.names(sample).contains("subject_spin"))
                          .count()
                      == 8);

      dump.assertChain(SPINNER, "spin");
    }
  }

  @Test
  void aStoppedJvmIsReadAndStaysStopped() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      subject.order("spin");
      subject.dumpWhen(dump -> dump.isSettled() && dump.isIn(SPINNER, "subject_spin"));
      subject.signal("STOP");
      awaitAllStopped(subject);

      Dump dump = subject.dumpWhen(any -> true);
      dump.assertChain(SPINNER, "spin");
      dump.assertWaits();
      assertThat(dump.text()).contains("The process is stopped");
      new Dump(subject.profile("event=wall duration=200ms")).assertChain(SPINNER, "spin");
      awaitAllStopped(subject);

      subject.signal("CONT");
      subject.order("woken");
    }
  }

  @ParameterizedTest
  @CsvSource({"JDK8, -XX:+UseParallelGC", "JDK25, -XX:+UseSerialGC"})
  void theThreadThatKeepsAJvmFromItsSafepointComesFirstWithItsLine(Jdk jdk, String collector)
      throws Exception {
    try (Subject subject =
        Subject.start(jdk.home(), collector, "-Xbatch", "-XX:-TieredCompilation")) {
      assertThat(HangCheck.awaitsSafepoint(subject.pid)).isFalse();
      subject.tell("hang");
      Dump dump =
          subject.dumpWhen(now -> now.text().contains("held up the safepoint: \"counter\"\n"));

      Frame leaf = dump.stack(dump.only("counter")).get(0);
      assertThat(leaf.name()).isEqualTo("Subject.countedLoop");
      assertThat(leaf.source().line()).isEqualTo(Subject.lineOf("// LOOP"));
      assertThat(dump.text().lines().filter(line -> line.startsWith("\"")).findFirst().get())
          .startsWith("\"counter\"");
      // JDK 8 does not name its threads to the kernel, and is never attached to.
      assertThat(HangCheck.awaitsSafepoint(subject.pid)).isEqualTo(jdk != Jdk.JDK8);
    }
  }

  /** JDK 8 rewrites its interpreted frames for the time of a full collection. */
  @Test
  void stacksAreWholeDuringAFullCollection() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK8.home(), "-XX:+UseSerialGC")) {
      subject.settledDump();
      subject.order("churn");
      Dump dump =
          subject.dumpWhen(
              now ->
                  now.text().contains("had stopped all Java threads")
                      && now.text().contains("GenMarkSweep::")
                      && now.isIn(Subject.LONG_NAME, "subject_sleep"));

      dump.assertChain(Subject.LONG_NAME, "sleep");
    }
  }

  @Test
  void aJvmThatExitsLeavesItsSamples() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home());
        Outside outside = subject.open()) {
      subject.settledDump();
      int[] questions = {0};
      Recording profile =
          outside.profile(
              CaptureOptions.parse("event=wall interval=10ms duration=10m"),
              () -> {
                if (++questions[0] == 40) {
                  subject.signal("KILL");
                }
                return false;
              });

      new Dump(profile).assertChain(Subject.LONG_NAME, "sleep");
      assertThat(profile.header().notes()).anyMatch(note -> note.contains("ended during"));
    }
  }

  @Test
  void cpuSamplesAddUpAndNoSignalIsLost() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      subject.order("signals");
      subject.child.awaitOutput("round 1\n");
      Recording profile = subject.profile("event=cpu interval=1ms duration=1500ms");

      assertThat(new Dump(profile).isIn("signaller", "Java_Subject_lostSignals")).isTrue();
      assertThat(subject.child.out()).doesNotContain("LOST");
      // The process's time is known to 10 ms at each end, and each thread's to a tick.
      long sampled = (profile.samples().totalWeight() + profile.header().lost()) * 1_000_000;
      long used = profile.header().processCpuNanos();
      assertThat(sampled).isBetween(used * 7 / 10 - 50_000_000, used * 11 / 10 + 50_000_000);
    }
  }

  @Test
  void aLibraryNeverGetsTheNamesOfTheOneWhosePlaceItTook() throws Exception {
    Path one = NativeLibraries.build("stacks/plugin.c", "libone.so", "-DWORK=work_one");
    Path two = NativeLibraries.build("stacks/plugin.c", "libtwo.so", "-DWORK=work_two");
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      subject.order("plugins " + one + " " + two);
      for (boolean sawOne = false, sawTwo = false; !sawOne || !sawTwo; ) {
        Dump profile = new Dump(subject.profile("interval=2ms duration=1s threads=plugins"));
        for (Sample sample : profile.recording().samples()) {
          List<String> names = profile.names(sample);
          assertThat(names)
              .doesNotContain(names.contains("Subject.inFirst") ? "work_two" : "work_one");
          sawOne |= names.contains("work_one");
          sawTwo |= names.contains("work_two");
        }
      }
    }
  }

  /** Its library's path leads, on the host, to another file. */
  @Test
  void aJvmInAContainerIsReadWithItsOwnIdsAndLibraries(@TempDir Path folder) throws Exception {
    Path library = folder.resolve("libsubject.so");
    Files.copy(NativeLibraries.build("stacks/plugin.c", "libone.so", "-DWORK=work_one"), library);
    Object[] unshare = {
      Oracles.program("unshare"), "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc"
    };

    Command java = Subject.command(Jdk.JDK17.home(), "Subject").with(library);
    try (Subject subject = new Subject(withMount(java, unshare, Subject.library(), library))) {
      Dump dump = subject.settledDump();

      dump.assertChain(Subject.LONG_NAME, "sleep");
      dump.assertWaits();
      assertThat(dump.text()).contains("native subject_sleep (subject.c:");
    }
  }

  @Test
  void anotherTracerIsNamed() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK17.home())) {
      subject.order("spin");
      subject.dumpWhen(dump -> dump.isSettled() && dump.isIn(SPINNER, "subject_spin"));
      try (Child gdb =
              Command.of(Oracles.program("gdb"), "-nx", "-q", "-readnever", "-p", subject.pid)
                  .start();
          Outside outside = subject.open()) {
        gdb.awaitOutput("\\(gdb\\)");

        assertThatThrownBy(outside::requireStopping)
            .hasMessageContaining("another tracer has it, gdb");
        new Dump(outside.dump("")).assertChain(Subject.LONG_NAME, "sleep");
      }
    }
  }

  @Test
  void theJavaApiWalksAnotherProcessAsItWalksThisOne() throws Exception {
    try (Subject subject = Subject.start(Jdk.JDK11.home());
        FrameWalker theirs = FrameWalker.openProcess(subject.pid);
        FrameWalker ours = FrameWalker.open()) {
      subject.settledDump();

      assertThat(javaFrames(theirs, Subject.LONG_NAME))
          .startsWith(
              "Subject.sleep false",
              "Subject$Middle.run true",
              "Subject.callBack false",
              "Subject.outer true");
      assertThat(javaFrames(ours, "Finalizer"))
          .contains("java.lang.ref.ReferenceQueue.remove true");
    }
  }

  /** Each method, and whether it has a bytecode index and a line. */
  static List<String> javaFrames(FrameWalker walker, String thread) {
    List<String> methods = new ArrayList<>();
    walker.iterateJavaFrames(
        walker.threads().stream().filter(context -> context.name().equals(thread)).findAny().get(),
        (frame, method, bci, line) -> methods.add(method + " " + (bci >= 0 && line > 0)) ? 0 : 1);
    return methods;
  }

  @Test
  void whatIsNoOtherJvmIsRefused() {
    try (Child sleep = Command.of("sleep", "600").start()) {
      assertRefused(sleep.process().pid(), "is not a JVM");
    }
    assertRefused(ProcessHandle.current().pid(), "is this one");
    assertRefused(Integer.MAX_VALUE, "There is no process");
    assertRefused(0, "There is no process");
  }

  /** The command in namespaces of its own, where one file stands in the place of another. */
  private static Command withMount(Command command, Object[] unshare, Path file, Path place) {
    try (Child trial = Command.of(unshare).with("true").start()) {
      assumeTrue(trial.awaitExit() == 0, "namespaces are denied");
    }
    String script = "mount --bind \"$1\" \"$2\" && exec \"${@:3}\"";
    return command.under("bash", "-c", script, "-", file, place).under(unshare);
  }

  private static void assertRefused(long pid, String words) {
    assertThatThrownBy(() -> Outside.ofProcess(pid, Subject.SETTINGS))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(words);
  }

  /** A thread that is let go runs for a moment in the kernel, on its way back to its stop. */
  private static void awaitAllStopped(Subject subject) {
    TaskFiles files = TaskFiles.of(subject.pid);
    for (String tid : Path.of("/proc/" + subject.pid + "/task").toFile().list()) {
      for (int look = 0; "T?".indexOf(files.state(Integer.parseInt(tid))) < 0; look++) {
        assertThat(look).as("looks at thread " + tid).isLessThan(6_000);
        LockSupport.parkNanos(10_000_000);
      }
    }
  }
}
