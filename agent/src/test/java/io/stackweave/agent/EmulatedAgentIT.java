package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.EmulatedJdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The one jar on both processors. */
class EmulatedAgentIT {
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  @Test
  void theJarHasTheLibrariesOfBothProcessors() throws IOException {
    Oracles.program("aarch64-linux-gnu-g++");
    Oracles.program("x86_64-linux-gnu-g++");
    try (ZipFile jar = new ZipFile(AgentJar.path().toFile())) {
      assertThat(
              jar.stream()
                  .map(ZipEntry::getName)
                  .filter(name -> name.endsWith(".so"))
                  .map(name -> name.replaceFirst(".*/linux-", "")))
          .containsExactlyInAnyOrder(
              "x86-64/libstackweave-probe.so",
              "x86-64/libjnidispatch.so",
              "aarch64/libstackweave-probe.so",
              "aarch64/libjnidispatch.so");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
  void aJvmIsReadFromOutsideFromInsideAndFromItsCore(@TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK25;
    String script =
        """
        set -e
        export STACKWEAVE_SYMBOLS_PATH=/none
        ulimit -c unlimited
        echo /job/core >/proc/sys/kernel/core_pattern
        mkfifo input
        %s <>input >host.log &
        pid=$!
        until grep -q ready host.log; do sleep 1; done
        %2$s dump --outside $pid >/job/outside
        %2$s profile $pid -d 3s -t worker -o /job/inside.collapsed
        kill -ABRT $pid
        wait $pid || true
        """
            .formatted(
                jdk.java(QUICK, "-Xmx128m", "-cp", AgentJar.testClasses(), Worker.class.getName()),
                jdk.java(QUICK, "-jar", AgentJar.path()));
    System.out.print(jdk.boot(folder, script).run());
    String fromCore =
        AgentJar.commandLine("dump", folder.resolve("core"), "--root", jdk.root()).run();

    assertMainReadsItsInput(Files.readString(folder.resolve("outside")));
    assertMainReadsItsInput(fromCore);
    assertThat(Files.readString(folder.resolve("inside.collapsed")))
        .containsPattern(
            "Worker.work;.*Deflater.deflateBytesBytes;Java_java_util_zip_\\w+;.*deflate");
  }

  /** At 1 the probe lets the command read the JVM. At 3 nobody may, and it reads for it. */
  @Test
  @EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
  void anOrdinaryUserProfilesTheirOwnJvmUnderYama(@TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String script =
        """
        set -e
        export STACKWEAVE_SYMBOLS_PATH=/none
        cp -r %s classes && cp %s agent.jar && chmod -R a+rX classes agent.jar
        user='nsenter --no-fork -S 1000 -G 1000'
        mkfifo input
        $user %s <>input >host.log &
        pid=$!
        until grep -q ready host.log; do sleep 1; done
        for scope in 1 3; do
          echo $scope >/proc/sys/kernel/yama/ptrace_scope
          $user %s profile $pid -d 3s -t worker -f collapsed >/job/scope$scope
        done
        grep Uid /proc/$pid/status
        """
            .formatted(
                AgentJar.testClasses(),
                AgentJar.path(),
                jdk.java(QUICK, "-Xmx128m", "-cp", "classes", Worker.class.getName()),
                jdk.java(QUICK, "-Djna.tmpdir=/tmp", "-jar", "agent.jar"));

    assertThat(jdk.boot(folder, script).run()).contains("Uid:\t1000").doesNotContain("outside");
    for (String file : List.of("scope1", "scope3")) {
      assertThat(folder.resolve(file)).content().containsPattern("Worker.work;.*;.*deflate");
    }
  }

  private static void assertMainReadsItsInput(String dump) {
    String main = dump.substring(dump.indexOf("\n\"main\""));
    assertThat(main.substring(0, main.indexOf("\n\n")))
        .containsSubsequence(
            " in read",
            "native readBytes",
            "at java.io.FileInputStream.readBytes(Native Method)",
            "at io.stackweave.agent.hosts.Worker.main(Worker.java:",
            "JavaMain")
        .doesNotContain("[gap");
  }
}
