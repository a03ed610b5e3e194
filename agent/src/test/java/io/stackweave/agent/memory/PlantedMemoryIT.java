package io.stackweave.agent.memory;

import static io.stackweave.agent.memory.Account.MB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.NativeLibraries;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The memory command finds 200 MB in the part where they were put. */
class PlantedMemoryIT {
  /** Freeing comes last, or the others would fill its holes. */
  private static final List<Map.Entry<String, String>> PART_BY_WAY =
      List.of(
          Map.entry("mapping", "unknown"),
          Map.entry("buffers", "direct-buffers"),
          Map.entry("leak", "malloc-used"),
          Map.entry("stacks", "thread-stacks"),
          Map.entry("file", "mapped-files"),
          Map.entry("holes", "malloc-free"));

  @TempDir static Path classes;
  @TempDir Path folder;

  @BeforeAll
  static void compile() {
    Path source = Path.of("target/test-classes/memory/Planter.java");
    Command.of(Jdk.JDK17.tool("javac"), "--release", 8, "-d", classes, source).run();
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK8", "JDK25"})
  void eachShowsInItsPartWhileTheJvmIsStopped(Jdk jdk) throws IOException {
    findsAll(planter(jdk));
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "JDK8,-XX:+UseG1GC",
    "JDK8,-XX:+UseConcMarkSweepGC",
    "JDK11,-XX:+UseG1GC",
    "JDK17,-XX:+UseG1GC",
    "JDK17,-XX:+UseZGC",
    "JDK17,-XX:+UseParallelGC",
    "JDK17,-XX:NativeMemoryTracking=summary",
    "JDK21,-XX:+UseShenandoahGC",
    "JDK21,-XX:-UseCompressedClassPointers",
    "JDK25,-XX:+UseZGC",
    "JDK25,-XX:+UseSerialGC",
    "JDK25,-XX:+UseCompactObjectHeaders"
  })
  void underOtherFlags(Jdk jdk, String flag) throws IOException {
    findsAll(planter(jdk, flag));
  }

  @Tag("matrix")
  @Test
  void withOneArena() throws IOException {
    findsAll(planter(Jdk.JDK17).env("MALLOC_ARENA_MAX", 1));
  }

  @Test
  void theGrowingPartIsNamedWithItsCommand() throws IOException {
    try (Child jvm = AgentJar.ready(planter(Jdk.JDK17));
        Child watch = Account.command(jvm.process().pid(), "-d", "1h").start()) {
      watch.awaitOutput("Ctrl-C");
      plant(jvm, "crumbs");
      watch.process().toHandle().destroy();

      assertThat(watch.awaitSuccess())
          .containsPattern("resident, \\+(1[89]|2[01])\\d MB in")
          .containsPattern("\nmalloc-free grew by (1[89]|2[01])\\d MB.*-e native-alloc")
          .doesNotContain("malloc-used grew");
    }
  }

  @Test
  void theFirstAccountIsKeptIfTheJvmDies() {
    try (Child jvm = AgentJar.ready(planter(Jdk.JDK17));
        Child watch = Account.command(jvm.process().pid(), "-d", "1h").start()) {
      watch.awaitOutput("Ctrl-C");
      jvm.process().destroyForcibly().onExit().join();
      watch.process().toHandle().destroy();

      assertThat(watch.awaitSuccess()).contains("has ended", "java-heap");
    }
  }

  @ParameterizedTest
  @CsvSource({"libjemalloc.so.2,jemalloc", "libtcmalloc_minimal.so.4,tcmalloc"})
  void anotherAllocatorIsNamedAndCountedAsAWhole(String library, String name) throws IOException {
    try (Child jvm = AgentJar.ready(planter(Jdk.JDK17).env("LD_PRELOAD", library))) {
      Oracles.require(!jvm.err().contains("cannot be preloaded"), library);
      plant(jvm, "leak");
      plant(jvm, "buffers");
      Account account = Account.of(jvm.process().pid());

      assertThat(account.json().get("allocator").getAsString()).isEqualTo(name);
      assertThat(account.bytes("malloc")).as("%s", account).isBetween(200 * MB, 260 * MB);
      assertThat(account.bytes("direct-buffers")).isCloseTo(200 * MB, withinPercentage(1));
      assertThat(account.bytes("unknown")).isLessThan(MB);
    }
  }

  @Test
  void aCoreFileTellsTheSame() throws IOException {
    Path gcore = Oracles.program("gcore");
    // gcore would write out all that is only reserved.
    Command small =
        planter(Jdk.JDK17, "-XX:CompressedClassSpaceSize=16m", "-XX:ReservedCodeCacheSize=16m");
    try (Child jvm = AgentJar.ready(small.env("MALLOC_ARENA_MAX", 2))) {
      plant(jvm, "buffers");
      plant(jvm, "holes");
      Command.of(gcore, "-o", folder.resolve("core"), jvm.process().pid()).run();
      Account live = Account.of(jvm.process().pid());
      Account dead = Account.of(folder.resolve("core." + jvm.process().pid()));

      for (String part : List.of("direct-buffers", "malloc-free")) {
        assertThat(dead.bytes(part))
            .as("%s of %s", part, dead)
            .isCloseTo(live.bytes(part), withinPercentage(5));
      }
      assertThat(dead.bytes("malloc-used")).isBetween(MB, live.bytes("malloc-used") + MB);
      assertThat(dead.bytes("unknown")).isLessThan(5 * MB);
    }
  }

  @Test
  void theProbeCanReadForTheCommand() throws IOException {
    try (Child jvm = AgentJar.ready(planter(Jdk.JDK17))) {
      plant(jvm, "buffers");
      String json = Account.command(jvm.process().pid(), "--probe", "-f", "json").run();

      assertThat(Account.parse(json).bytes("direct-buffers"))
          .isCloseTo(200 * MB, withinPercentage(1));
    }
  }

  @Test
  void badInputIsExplained() {
    try (Child format = Account.command(1, "-f", "html").start();
        Child file = Account.command(classes.resolve("Planter.class")).start()) {
      assertThat(format.awaitExit()).isEqualTo(2);
      assertThat(format.err()).contains("use text or json");
      assertThat(file.awaitExit()).isEqualTo(1);
      assertThat(file.err()).contains("it is not an ELF file");
    }
  }

  private void findsAll(Command planter) throws IOException {
    try (Child jvm = AgentJar.ready(planter)) {
      long pid = jvm.process().pid();
      for (Map.Entry<String, String> way : PART_BY_WAY) {
        plant(jvm, way.getKey());
      }
      Command.of("bash", "-c", "kill -STOP " + pid).run();
      Account account = Account.of(pid);

      for (Map.Entry<String, String> way : PART_BY_WAY) {
        assertThat(account.bytes(way.getValue()))
            .as("%s of %s", way.getValue(), account)
            .isCloseTo(200 * MB, withinPercentage(15));
      }
      assertThat(account.sum())
          .isEqualTo(account.resident())
          .isCloseTo(Account.residentBytesOf(pid), withinPercentage(2));
      assertThat(account.json().get("files").toString()).contains("planted.bin");
      assertThat(Files.readString(Path.of("/proc/" + pid + "/status"))).contains("T (stopped)");
      assertThat(Files.readString(Path.of("/proc/" + pid + "/maps")))
          .doesNotContain("libstackweave");
    }
  }

  private Command planter(Jdk jdk, Object... flags) {
    Path library = NativeLibraries.build("memory/planter.c", "libplanter.so");
    return jdk.java("-Xmx64m", "-XX:MaxDirectMemorySize=1g", "-cp", classes)
        .with(flags)
        .with("Planter", library)
        .in(folder);
  }

  private static void plant(Child jvm, String way) throws IOException {
    jvm.process().getOutputStream().write((way + "\n").getBytes(UTF_8));
    jvm.process().getOutputStream().flush();
    jvm.awaitOutput("planted " + way + "\\.");
  }
}
