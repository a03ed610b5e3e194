package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.tools.attach.VirtualMachine;
import io.stackweave.agent.hosts.NativeAccess;
import io.stackweave.agent.hosts.OwnLibraries;
import io.stackweave.agent.hosts.OwnPlatform;
import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.ThisMachine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever the application or the options are like, the application runs as it would alone. */
class GoodGuestIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void theApplicationGetsItsOwnLogManagerAndMBeanServer(Jdk jdk) throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", OwnPlatform.class.getName());
    Path slowAgent = folder.resolve("slow.jar");
    new JarOutputStream(Files.newOutputStream(slowAgent), manifest).close();

    assertThat(
            AgentJar.host(jdk, OwnPlatform.class, AgentJar.flag(""), "-javaagent:" + slowAgent)
                .run())
        .isEqualTo("logs: Logs\ndomain: own\navailable: true\n");
  }

  @Test
  void otherVersionsOfItsLibrariesAreLeftAlone() throws Exception {
    Path libraries = AgentJar.path().resolveSibling("old-libraries");
    try (ZipFile jna = new ZipFile(libraries.resolve("jna-5.6.0.jar").toFile())) {
      Files.copy(
          jna.getInputStream(
              jna.getEntry("com/sun/jna/" + ThisMachine.PLATFORM + "/libjnidispatch.so")),
          folder.resolve("libjnidispatch.so"));
    }
    Command host =
        AgentJar.host(
            Jdk.JDK21,
            OwnLibraries.class,
            "-cp",
            AgentJar.testClasses() + ":" + libraries + "/*",
            "-Djna.boot.library.path=" + folder,
            "-Djna.nounpack=true",
            "-Djna.noclasspath=true",
            AgentJar.flag("start-delay=0s"));
    try (Child child = AgentJar.ready(host)) {
      try (Jmx jmx = Jmx.connect(child)) {
        assertThat(jmx.profiler().threadDump()).contains("\tnative ", "OwnLibraries.main");
      }
      child.process().getOutputStream().close();
      assertThat(child.awaitSuccess())
          .isEqualTo(
              """
              ready
              jna.loaded: null
              pointer size: 8
              com.sun.jna.Native: jna-5.6.0.jar
              com.github.benmanes.caffeine.cache.Caffeine: caffeine-2.9.3.jar
              com.google.protobuf.CodedOutputStream: protobuf-java-3.25.5.jar
              io.opentelemetry.api.trace.Span: opentelemetry-api-1.19.0.jar
              io.micrometer.core.instrument.Meter: absent
              io.stackweave.Stackweave: absent
              """);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "JDK25, --illegal-native-access=deny, --enable-native-access=ALL-UNNAMED",
    "JDK17, -Dos.arch=riscv64, riscv64",
    "JDK17, -Dstackweave.native-dir=/no/such/folder, /no/such/folder"
  })
  void aFailureToLoadIsToldInStatus(Jdk jdk, String flag, String expected) throws Exception {
    Command host =
        Command.of(jdk.tool("java"), Jmx.ON_LOOPBACK, flag, AgentJar.flag("start-delay=0s"))
            .with("-cp", AgentJar.testClasses(), Worker.class.getName());
    try (Child child = AgentJar.ready(host)) {
      try (Jmx jmx = Jmx.connect(child)) {
        assertThat(jmx.profiler().isAvailable()).isFalse();
        assertThat(jmx.profiler().getStatus()).contains(expected);
      }
      child.process().getOutputStream().close();
      assertThat(child.awaitSuccess()).startsWith("ready\n");
    }
  }

  /** With AOTMode=on, a JVM that cannot use its cache does not start. */
  @Test
  void anAotCacheStaysInUseAndNativeAccessStaysOff() {
    Path java = Jdk.JDK25.tool("java");
    Path jar = folder.resolve("host.jar");
    Path cache = folder.resolve("host.aot");
    Path profile = folder.resolve("profile.collapsed");
    String main = NativeAccess.class.getName();
    String file = main.replace('.', '/') + ".class";
    Command.of(Jdk.JDK25.tool("jar"), "cf", jar, "-C", AgentJar.testClasses(), file).run();
    Command.of(java, "-XX:AOTCacheOutput=" + cache, "-cp", jar, main).run();
    String agent = "-agentlib:instrument=" + AgentJar.path() + "=profile=wall,output=" + profile;

    assertThat(
            Command.of(java, "-XX:AOTMode=on", "-XX:AOTCache=" + cache, agent, "-cp", jar, main)
                .run())
        .isEqualTo("native access: false\n");
    assertThat(profile).content().contains("NativeAccess.main");
  }

  @Test
  void badOptionsAreToldInStatusAndTheOthersCount() throws Exception {
    String options = "=x,start-delay=soon,ouput-dir=/tmp, Output_Dir = " + folder + " ";
    try (Child child =
            AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class, AgentJar.flag(options)));
        Jmx jmx = Jmx.connect(child)) {
      Jmx.ProfilerMXBean profiler = jmx.profiler();
      assertThat(profiler.getStatus())
          .contains(
              "Agent: cannot read \"=x\"",
              "Agent: start-delay is \"soon\"; give a duration",
              "Agent: unknown option \"ouput-dir\"; did you mean output-dir?");
      assertThat(Path.of(profiler.save(profiler.snapshot("main"), "text"))).hasParent(folder);
    }
  }

  @Test
  void loadingItAgainChangesNothing() throws Exception {
    String flag = AgentJar.flag("start-delay=0s");
    try (Child child = AgentJar.ready(AgentJar.host(Jdk.JDK17, Worker.class, flag, flag));
        Jmx jmx = Jmx.connect(child)) {
      Jmx.ProfilerMXBean profiler = jmx.profiler();
      long first = profiler.snapshot("worker");
      Path copy = Files.copy(AgentJar.path(), folder.resolve("copy.jar"));
      VirtualMachine vm = VirtualMachine.attach(Long.toString(child.process().pid()));
      vm.loadAgent(AgentJar.path().toString());
      vm.loadAgent(copy.toString(), "output-dir=" + folder);
      vm.detach();

      Jmx.await("Status tells", () -> profiler.getStatus().contains("ignored: output-dir"));
      Jmx.await("the starts end", () -> !profiler.threadDump().contains("\"stackweave-start\""));
      assertThat(profiler.render(first, "text")).contains("Worker.work");
      assertThat(profiler.threadDump().lines().filter(line -> line.startsWith("\"stackweave-")))
          .map(line -> line.substring(0, line.indexOf('"', 1)))
          .contains("\"stackweave-commands")
          .doesNotHaveDuplicates();
    }
  }
}
