package io.stackweave.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.internal.outside.Outside;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.EmulatedJdk;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a core says of each kind of crash. */
class CrashTest {
  private static final String ENTRY = "Java_io_stackweave_outside_Crasher_crash";
  private static final String BAD_ADDRESS = "[gap: bad address]";
  private static final List<String> SMALL =
      List.of(
          "-Xmx16m",
          "-XX:+UseSerialGC",
          "-XX:ReservedCodeCacheSize=8m",
          "-XX:CompressedClassSpaceSize=8m",
          "-XX:ErrorFile=/dev/null");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "JDK17, null, 0x0 \\(SEGV_MAPERR, a null pointer",
    "JDK25, data, 0x\\w+ \\(SEGV_ACCERR, an address that has no code",
    "JDK17, wild unhandled, 0x7000000 \\(SEGV_MAPERR, an address that has no code"
  })
  void aCallThroughABadPointerKeepsItsCallers(Jdk jdk, String how, String signal, String target)
      throws IOException {
    Dump dump = read(crash(jdk, how), null);

    assertCallers(dump);
    assertThat(dump.text())
        .containsPattern("# CRASHED: \"request\", of SIGSEGV at address " + signal)
        .contains("# cause: a call, a jump or a return went to " + target)
        .containsPattern("sp=0x\\w+ is in this thread's stack");
  }

  @Test
  void aReturnToABadAddressIsGivenNoCaller() throws IOException {
    assertNoCaller(read(crash(Jdk.JDK17, "overrun"), null));
  }

  @Test
  @EnabledOnOs(architectures = "amd64")
  void aFaultWithNoAddressIsNoNullPointerAndItsRegisterIsNamed() throws IOException {
    Dump dump = read(crash(Jdk.JDK17, "text"), null);

    assertThat(dump.names(dump.only("request"))).containsSequence("follow", ENTRY);
    assertThat(dump.text())
        .contains("of SIGSEGV with no address (SI_KERNEL)", "This is no null pointer")
        .contains("# rax=0x4141414141414141 cannot be an address, and looks like text")
        .containsPattern("# rip=0x\\w+ is code, at libcrasher.so\\+0x")
        .doesNotContain("address 0x0");
  }

  @Test
  void aNativeStackOverflowIsCalledThatAndKeepsItsFrames() throws IOException {
    assertOverflow(read(crash(Jdk.JDK17, "recurse"), null));
  }

  /** The flags leave the libraries' pages out of the core, so their files must be found too. */
  @Test
  void aCoreWithNoListOfMappedFilesIsReadThroughTheLoaders() throws IOException {
    Path core =
        crash(
            Jdk.JDK17,
            "null mapped",
            "-Xshare:off",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-DumpPrivateMappingsInCore");
    Dump dump = read(core, null);

    assertCallers(dump);
    assertThat(dump.text())
        .contains("The core has no list of mapped files", "dispatch (crasher.c:")
        .doesNotContain("is missing", "another build");

    try (FileChannel file = FileChannel.open(core, StandardOpenOption.WRITE)) {
      file.truncate(2 << 20);
    }
    assertThatThrownBy(() -> read(core, null))
        .hasMessageContainingAll("no list of mapped files", "truncated");
  }

  @Test
  @EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
  void soItIsOnTheOtherProcessor() throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String library = EmulatedJdk.library(folder, "outside/crasher.c", "libcrasher.so");
    StringBuilder script = new StringBuilder("ulimit -c unlimited\n");
    for (String how : List.of("null-mapped", "wild-unhandled", "overrun", "recurse")) {
      script.append("echo /job/" + how + " >/proc/sys/kernel/core_pattern\n");
      script.append(jdk.main(SMALL, Crasher.class, library, how) + " >/dev/null || true\n");
    }
    jdk.boot(folder, script.toString()).run();
    // One root has to serve for both the machine's libraries and the fixture.
    for (String name : List.of("usr", "lib")) {
      Files.createSymbolicLink(folder.resolve(name), jdk.root().resolve(name));
    }

    Dump nullCall = read(folder.resolve("null-mapped"), folder);
    assertCallers(nullCall);
    assertThat(nullCall.text())
        .contains("at address 0x0 (SEGV_MAPERR)", "no list of mapped files")
        .containsPattern("# x30=0x\\w+ is code, at libcrasher.so");
    assertCallers(read(folder.resolve("wild-unhandled"), folder));
    assertNoCaller(read(folder.resolve("overrun"), folder));
    assertOverflow(read(folder.resolve("recurse"), folder));
  }

  private static void assertCallers(Dump dump) {
    assertThat(dump.names(dump.only("request")))
        .containsSequence(BAD_ADDRESS, "dispatch", ENTRY, Crasher.class.getName() + ".crash")
        .filteredOn(name -> name.startsWith("[gap"))
        .hasSize(1);
  }

  private static void assertNoCaller(Dump dump) {
    assertThat(dump.names(dump.only("request")))
        .containsSequence(BAD_ADDRESS, Crasher.class.getName() + ".crash");
  }

  private static void assertOverflow(Dump dump) {
    assertThat(dump.text().lines().limit(40))
        .anyMatch(line -> line.endsWith("# cause: the thread has used up its stack"));
    assertThat(dump.names(dump.only("request")))
        .containsSequence("recurse", "recurse", ENTRY, Crasher.class.getName() + ".crash");
  }

  private Path crash(Jdk jdk, String how, String... moreFlags) throws IOException {
    Path library = NativeLibraries.build("outside/crasher.c", "libcrasher.so");
    List<String> flags = Stream.concat(SMALL.stream(), Stream.of(moreFlags)).toList();
    Command java = jdk.main(flags, Crasher.class, library, how).env("MALLOC_ARENA_MAX", 1);
    try (Child child = CoreFileTest.withCores(java, folder).start()) {
      child.awaitExit();
    }
    return CoreFileTest.coreIn(folder);
  }

  private static Dump read(Path core, Path root) throws IOException {
    try (Outside outside = Outside.ofCore(core, root, Subject.SETTINGS)) {
      return new Dump(outside.dump(""));
    }
  }
}
