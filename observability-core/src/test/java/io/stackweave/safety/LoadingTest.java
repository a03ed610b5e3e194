package io.stackweave.safety;

import static io.stackweave.safety.Scenes.asleep;
import static io.stackweave.safety.Scenes.await;
import static io.stackweave.safety.Scenes.daemon;
import static io.stackweave.safety.Scenes.profile;
import static io.stackweave.safety.Scenes.recording;
import static io.stackweave.safety.Scenes.settings;
import static io.stackweave.safety.Scenes.spin;
import static io.stackweave.safety.Scenes.stacks;
import static io.stackweave.safety.Scenes.weight;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.stackweave.Capture;
import io.stackweave.Stackweave;
import io.stackweave.internal.probe.NativeFiles;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Stackweave loads where it can, and says why where it cannot. */
class LoadingTest {
  @TestFactory
  Stream<DynamicTest> unprivileged(@TempDir Path folder) throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    // The build's own folders may be closed to another user.
    List<String> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      if (entry.matches(
          ".*/(observability-core/target/.*|(jna|caffeine|xz|assertj|opentest4j|junit-jupiter-api|junit-platform-commons)[^/]*)")) {
        classPath.add(copy(Path.of(entry), folder));
      }
    }
    String fixtures = copy(Natives.buildAll(), folder);
    Command.of("chmod", "-R", "a+rX", folder).run();
    Command java =
        Jdk.JDK17
            .java("-Dfixtures=" + fixtures, "-cp", String.join(":", classPath))
            .with(Checks.class.getName(), Confined.class.getName())
            .in(folder);
    if (System.getProperty("user.name").equals("root")) {
      java.under(Oracles.program("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups");
    }
    return Checks.of(java.start(), Confined.class);
  }

  private static String copy(Path source, Path folder) {
    Command.of("cp", "-r", source, folder).run();
    return folder.resolve(source.getFileName()).toString();
  }

  @TestFactory
  Stream<DynamicTest> strangeVm() {
    return Checks.in(Jdk.JDK25, StrangeVm.class);
  }

  @TestFactory
  Stream<DynamicTest> noexecAndFull(@TempDir Path folder) throws IOException {
    Path small = Files.createDirectory(folder.resolve("small"));
    NativeFiles.extract(folder.resolve("native"));
    Command java =
        Checks.command(
                Jdk.JDK21,
                BadFolders.class,
                "-Djava.io.tmpdir=" + small,
                "-Duser.home=" + small,
                "-Dextracted=" + folder.resolve("native"))
            .env("XDG_CACHE_HOME", small)
            .under("sh", "-c", "mount -t tmpfs -o noexec,size=2m none \"$0\" && exec \"$@\"", small)
            .under(Oracles.program("unshare"), "--map-root-user", "--mount");
    try (Child trial = Command.of("unshare", "--map-root-user", "--mount", "true").start()) {
      Oracles.require(trial.awaitExit() == 0, "A private mount namespace");
    }
    return Checks.of(java.start(), BadFolders.class);
  }

  @TestFactory
  Stream<DynamicTest> reloading() {
    return Checks.in(Jdk.JDK21, Reloading.class, "-XX:TieredStopAtLevel=1");
  }

  static final class Confined {
    @Check(order = 1)
    static void needsNoCapability(Stackweave stackweave) throws IOException {
      assertThat(Files.readString(Path.of("/proc/self/status"))).containsPattern("CapEff:\\s+0+\n");
      assertThat(sleepersStack(stackweave, "first"))
          .contains("Java_io_stackweave")
          .doesNotContain("[gap");
    }

    @Check(order = 2)
    static void aProcessThatIsNotDumpableHasGapsButNobodyWakes(Stackweave stackweave) {
      Natives.setDumpable(false);
      try {
        assertThat(sleepersStack(stackweave, "second")).startsWith("[gap: register not known] < ");
      } finally {
        Natives.setDumpable(true);
      }
    }

    @Check(order = 3)
    static void readsProcSelfMemWhereSeccompDeniesTheCall(Stackweave earlier) {
      assertThat(Natives.denyProcessVmReadv()).isTrue();
      assertThat(sleepersStack(earlier, "third")).doesNotContain("[gap");
      try (Stackweave later = Stackweave.open()) {
        assertThat(sleepersStack(later, "fourth")).doesNotContain("[gap");
      }
    }

    private static String sleepersStack(Stackweave stackweave, String name) {
      spin("busy");
      Thread sleeper = asleep(daemon(name, Natives::poll));
      long cpu = Scenes.cpuNanos(sleeper);
      assertThat(weight(profile(stackweave, "interval=1ms threads=busy", 20), "busy", "Thread.run"))
          .isPositive();
      assertThat(stacks(profile(stackweave, "event=wall threads=" + name, 1), name))
          .contains("Natives.poll");
      String stack = stacks(stackweave.snapshot(""), name);
      assertThat(stack).contains("Natives.poll", "Thread.run");
      assertThat(Scenes.cpuNanos(sleeper)).isEqualTo(cpu);
      assertThat(stackweave.status()).startsWith("Ready: Java and native");
      return stack;
    }

    private Confined() {}
  }

  /** Changes the JVM's description of itself, which the JVM never reads. */
  static final class StrangeVm {
    @Check(order = 1)
    static void aMissingFieldGivesNativeFramesOnly() {
      Pointer entry = entry("Method", "_constMethod");
      long at = export("gHotSpotVMStructEntryFieldNameOffset").getLong(0);
      Pointer name = entry.getPointer(at);
      entry.setPointer(at, name.share(1));
      try {
        assertNativeOnly("its tables lack Method::_constMethod");
      } finally {
        entry.setPointer(at, name);
      }
    }

    @Check(order = 2)
    static void aWrongFieldFailsTheSelfTest() {
      long at = export("gHotSpotVMStructEntryOffsetOffset").getLong(0);
      entry("ConstMethod", "_name_index")
          .setLong(at, entry("ConstMethod", "_signature_index").getLong(at));
      assertNativeOnly("The self-test failed: the walk missed");
    }

    private static void assertNativeOnly(String cause) {
      asleep(daemon("sleeper", Natives::poll));
      spin("busy");
      try (Stackweave stackweave = Stackweave.open()) {
        Capture snapshot = stackweave.snapshot("");
        assertThat(stackweave.status())
            .startsWith("Ready: native frames only.")
            .contains(cause, "Use HotSpot");
        assertThat(snapshot.notes()).anyMatch(note -> note.contains(cause));
        assertThat(stacks(snapshot, "sleeper"))
            .contains("Java_io_stackweave_safety_Natives_poll", "[gap");
        Capture cpu = profile(stackweave, "interval=1ms", 20);
        assertThat(
                Stream.of(snapshot, cpu)
                    .flatMap(it -> recording(it).definitions().frames().stream()))
            .noneMatch(frame -> frame.kind().isJava());
      }
    }

    private static Pointer entry(String type, String field) {
      long stride = export("gHotSpotVMStructEntryArrayStride").getLong(0);
      long typeAt = export("gHotSpotVMStructEntryTypeNameOffset").getLong(0);
      long fieldAt = export("gHotSpotVMStructEntryFieldNameOffset").getLong(0);
      Pointer entry = export("gHotSpotVMStructs").getPointer(0);
      while (!entry.getPointer(typeAt).getString(0).equals(type)
          || !entry.getPointer(fieldAt).getString(0).equals(field)) {
        entry = entry.share(stride);
      }
      return entry;
    }

    private static Pointer export(String name) {
      return NativeLibrary.getInstance(System.getProperty("java.home") + "/lib/server/libjvm.so")
          .getGlobalVariableAddress(name);
    }

    private StrangeVm() {}
  }

  /** The temporary and home folders are one small file system, mounted noexec. */
  static final class BadFolders {
    @Check(order = 1)
    static void saysWhyItCannotLoad() throws ReflectiveOperationException, IOException {
      // JNA fails for good in a class loader, so this attempt has one of its own.
      try (URLClassLoader loader = Reloading.isolated()) {
        assertThat(Reloading.captureIn(loader)).startsWith("Off.").contains("noexec", "native-dir");
      }
    }

    @Check(order = 2)
    static void loadsFromAnExtractedFolderAndWorksWithAFullDisk() throws IOException {
      try (Stackweave stackweave =
          Stackweave.open(settings("native-dir", System.getProperty("extracted")))) {
        Path output = stackweave.outputDirectory();
        assertThatThrownBy(() -> Files.write(output.resolveSibling("filler"), new byte[4 << 20]))
            .isInstanceOf(IOException.class);
        Capture snapshot = stackweave.snapshot("");
        assertThat(snapshot.render("text")).contains("Checks.main");
        for (String format : List.of("json", "otf2")) {
          assertThat(snapshot.toBytes(format)).isNotEmpty();
          assertThatThrownBy(() -> snapshot.save(format, output))
              .hasMessageContaining("No space left");
        }
        assertThat(output).isEmptyDirectory();
      }
    }

    private BadFolders() {}
  }

  static final class Reloading {
    @Check
    static void fiftyClassLoadersLeaveNoThreadSignalOrTimer()
        throws ReflectiveOperationException, IOException {
      for (int i = 0; i < 50; i++) {
        try (URLClassLoader loader = isolated()) {
          assertThat(captureIn(loader)).contains("Reloading.captureIn");
        }
      }
      await(
          "our threads to end",
          () -> Scenes.kernelThreads().stream().noneMatch(it -> it.contains("(stackweave-")));
      assertThat(IntStream.rangeClosed(38, 57).filter(number -> Natives.handlerOf(number) != 0))
          .hasSize(1);
      assertThat(Files.readString(Path.of("/proc/self/timers"))).isEmpty();
    }

    static URLClassLoader isolated() throws IOException {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(":", -1)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    static String captureIn(ClassLoader loader) throws ReflectiveOperationException {
      return (String)
          ((Supplier<?>)
                  loader.loadClass(OneCapture.class.getName()).getConstructor().newInstance())
              .get();
    }

    private Reloading() {}
  }

  /** Gives the main thread's stack, or the reason why there is none. */
  public static final class OneCapture implements Supplier<String> {
    @Override
    public String get() {
      try (Stackweave stackweave = Stackweave.open()) {
        return stackweave.available()
            ? stackweave.snapshot("main").render("collapsed")
            : stackweave.status();
      }
    }
  }
}
