package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.internal.outside.Outside;
import io.stackweave.internal.outside.OutsideJvm;
import io.stackweave.internal.outside.core.CoreFile;
import io.stackweave.internal.probe.Probe;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import io.stackweave.walker.FrameWalker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CoreFileTest {
  private static final int FUZZ_ROUNDS = Integer.getInteger("core.fuzz.rounds", 40);

  @TempDir static Path shared;
  private static Path crashed;

  @BeforeAll
  static void loadProbe() {
    Probe.load(Subject.SETTINGS);
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK8", "JDK25"})
  void theThreadThatCrashedComesFirstWithItsSignal(Jdk jdk, @TempDir Path folder) throws Exception {
    Dump dump = read(crash(jdk, Subject.library(), folder), null);

    assertThat(dump.text())
        .contains(
            "# CRASHED: \"crasher\", of SIGSEGV at address 0x10 (SEGV_MAPERR)\n",
            "# cause: the code followed a null pointer");
    assertThat(dump.text().lines().filter(line -> line.startsWith("\"")).findFirst().get())
        .startsWith("\"crasher\"");
    assertThat(dump.names(dump.only("crasher")))
        .containsSubsequence("abort", "VMError::report_and_die", "subject_crash");
    dump.assertChain("crasher", "crash");
    dump.assertChain(Subject.LONG_NAME, "sleep");
    dump.assertWaits();
  }

  /** The filter leaves out every page that a file has, the classes of CDS among them. */
  @Test
  void aCoreFromGcoreTakesItsPagesFromTheLibraries(@TempDir Path folder) throws Exception {
    Path gcore = Oracles.program("gcore");
    Oracles.program("gdb");
    try (Subject subject = Subject.start(Jdk.JDK17.home(), "-XX:+UseSerialGC")) {
      subject.settledDump();
      Files.writeString(Path.of("/proc/" + subject.pid + "/coredump_filter"), "0x33");
      subject.signal("STOP");
      Command.of(gcore, "-o", folder.resolve("core"), subject.pid).run();
      Dump dump = read(folder.resolve("core." + subject.pid), null);

      dump.assertChain(Subject.LONG_NAME, "sleep");
      dump.assertWaits();
      assertThat(dump.text()).contains("sleeping in epoll_wait").doesNotContain("CRASHED", "note:");
      assertThat(dump.recording().header().pid()).isEqualTo(subject.pid);
    }
  }

  @Test
  void anotherBuildOfALibraryIsNeverUsedAndTheRootSuppliesTheRightOne() throws Exception {
    Path core = sharedCore();
    Path library = shared.resolve("libsubject.so");
    Path other = NativeLibraries.build("outside/subject.c", "libother.so", "-Dsubject_sleep=wrong");
    Files.copy(other, library, StandardCopyOption.REPLACE_EXISTING);

    assertThat(read(core, null).text())
        .contains(library + " is another build here", "at Subject.outer")
        .doesNotContain("native wrong", "subject.c:");

    Path nested = Path.of(shared.resolve("root").toString(), library.toString());
    Files.copy(
        Subject.library(), Files.createDirectories(nested.getParent()).resolve("libsubject.so"));
    for (Path root : List.of(shared.resolve("root"), nested.getParent())) {
      Dump dump = read(core, root);
      dump.assertChain("crasher", "crash");
      assertThat(dump.text()).contains("subject_crash (subject.c:").doesNotContain("another build");
    }
  }

  @Test
  void aTruncatedCoreGivesWhatItHasAndSaysWhatIsMissing() throws Exception {
    try (FileBytes whole = FileBytes.open(sharedCore())) {
      Dump nearlyWhole = read(whole.slice(0, whole.size() - 20_000));
      assertThat(nearlyWhole.text()).contains("The core is truncated to ", "at Subject.outer");

      Dump little = read(whole.slice(0, 2 << 20));
      assertThat(little.text())
          .contains("There are no Java frames", "CRASHED")
          .containsPattern("The stacks of (\\d+) of its \\1 threads are missing");

      assertThatThrownBy(() -> read(whole.slice(0, 200))).hasMessageContaining("truncated");
    }
  }

  @Test
  void whatIsNoJvmsCoreIsRefusedByName(@TempDir Path folder) throws Exception {
    assertRefused(Files.writeString(folder.resolve("empty"), ""), "it is empty");
    assertRefused(Files.writeString(folder.resolve("text"), "hello\n".repeat(99)), "not an ELF");
    assertRefused(Files.write(folder.resolve("core.gz"), new byte[] {0x1f, -117, 8}), "gzip -d");
    assertRefused(Subject.library(), "a program or a library");
    assertRefused(folder, "it is a folder");
    assertRefused(folder.resolve("absent"), "no such file");
    try (Child shell = withCores(Command.of("bash", "-c", "kill -ABRT $$"), folder).start()) {
      shell.awaitExit();
    }
    Files.delete(folder.resolve("core.gz"));
    assertRefused(coreIn(folder), "\"bash\", had no libjvm.so");
  }

  @Test
  void theJavaApiWalksACore() throws Exception {
    try (FrameWalker walker = FrameWalker.openCore(sharedCore())) {
      assertThat(walker.threads().get(0).name()).isEqualTo("crasher");
      assertThat(OtherProcessTest.javaFrames(walker, "crasher"))
          .startsWith(
              "Subject.crash false",
              "Subject$Middle.run true",
              "Subject.callBack false",
              "Subject.outer true");
    }
  }

  /**
   * The damage goes where a sound reading has looked, since the rest of the file does not matter.
   */
  @Test
  @Timeout(900)
  void damageGivesADumpOrARefusalAndNothingElse() throws Exception {
    try (FileBytes whole = FileBytes.open(sharedCore())) {
      Damaged sound = new Damaged(whole);
      String expected = read(sound).text();
      SplittableRandom random = new SplittableRandom(20261229);
      int reached = 0;
      for (int round = 0; round < FUZZ_ROUNDS; round++) {
        Damaged core = new Damaged(whole);
        // The first reads are of the headers and the notes.
        int reads = round % 2 == 0 ? sound.reads.size() : Math.min(40, sound.reads.size());
        for (int count = 1 << random.nextInt(12); count > 0; count--) {
          long[] read = sound.reads.get(random.nextInt(reads));
          byte value = (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(-1, 2));
          core.changes.put(read[0] + random.nextLong(Math.min(read[1], 4096)), value);
        }
        try {
          reached += read(core).text().equals(expected) ? 0 : 1;
        } catch (IOException refused) {
          assertThat(refused).hasMessageContaining("damaged.core");
          reached++;
        } catch (RuntimeException e) {
          throw new AssertionError("round " + round, e);
        }
      }
      assertThat(reached).as("rounds in which the damage showed").isGreaterThan(FUZZ_ROUNDS / 4);
    }
  }

  /** A file with some bytes changed, which notes where it is read. */
  private static final class Damaged extends Bytes {
    final NavigableMap<Long, Byte> changes = new TreeMap<>();
    final List<long[]> reads = new ArrayList<>();
    private final Bytes file;

    Damaged(Bytes file) {
      super(file.size());
      this.file = file;
    }

    @Override
    protected void copy(long position, byte[] into, int offset, int length) {
      file.read(position, into, offset, length);
      reads.add(new long[] {position, Math.max(1, length)});
      for (Map.Entry<Long, Byte> change : changes.subMap(position, position + length).entrySet()) {
        into[offset + (int) (change.getKey() - position)] = change.getValue();
      }
    }
  }

  private static Path sharedCore() throws Exception {
    if (crashed == null) {
      Path library = shared.resolve("libsubject.so");
      Files.copy(Subject.library(), library, StandardCopyOption.REPLACE_EXISTING);
      crashed = crash(Jdk.JDK17, library, shared);
    }
    return crashed;
  }

  private static Path crash(Jdk jdk, Path library, Path folder) throws Exception {
    Command java = Subject.command(jdk.home(), "Subject", "-XX:+UseSerialGC").with(library);
    try (Subject subject = new Subject(withCores(java, folder))) {
      subject.settledDump();
      subject.tell("crash");
      subject.child.awaitExit();
    }
    return coreIn(folder);
  }

  static Command withCores(Command command, Path folder) throws IOException {
    Oracles.assumeCoreFiles();
    return command.under("bash", "-c", "ulimit -c unlimited && exec \"$@\"", "-").in(folder);
  }

  static Path coreIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.getFileName().toString().startsWith("core")).findAny().get();
    }
  }

  private static Dump read(Path core, Path root) throws IOException {
    try (Outside outside = Outside.ofCore(core, root, Subject.SETTINGS)) {
      return new Dump(outside.dump(""));
    }
  }

  private static Dump read(Bytes core) throws IOException {
    OutsideJvm jvm = OutsideJvm.through(CoreFile.of("damaged.core", core, Instant.EPOCH, null));
    try (Outside outside = new Outside(jvm, Subject.SETTINGS)) {
      return new Dump(outside.dump(""));
    }
  }

  private static void assertRefused(Path file, String words) {
    assertThatThrownBy(() -> read(file, null))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(file.toString(), words);
  }
}
