package io.stackweave.agent.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.stackweave.agent.AgentJar;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JVMs of other users and groups, and in namespaces of their own. */
class AttachIT {
  private static final String USER = "setpriv --reuid 61234 --regid 61235 --clear-groups";
  private static final String CAPABLE =
      USER + " --inh-caps +net_bind_service --ambient-caps +net_bind_service";

  @TempDir Path folder;

  @BeforeEach
  void shareTheFiles() throws IOException {
    assumeTrue(Command.of("id", "-u").run().strip().equals("0"), "only root can be other users");
    Oracles.program("setpriv");
    Oracles.program("unshare");
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    Command.of("cp", PlainHost.classes().resolve("Plain.class"), AgentJar.path(), folder).run();
  }

  /** The folder stays the JVM's own when a new /tmp hides it. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        CAPABLE + " JAVA",
        "unshare -m sh -c 'mount -t tmpfs -o noexec none /tmp && /bin/cp Plain.class /tmp && cd"
            + " /tmp && exec JAVA'",
        USER
            + " unshare -Urmpf --mount-proc sh -c 'mount -t tmpfs none /tmp && /bin/cp Plain.class"
            + " /tmp && cd /tmp && exec JAVA'"
      })
  void rootReachesIt(String script) throws IOException {
    try (Child host = start(script)) {
      long pid = host.process().descendants().findFirst().orElse(host.process().toHandle()).pid();
      assertReached(host, pid, PlainHost.launcher("dump", pid));
    }
  }

  @Test
  void itsOwnerReachesAJvmWhoseMapsOnlyRootMayRead() throws IOException {
    try (Child host = start(CAPABLE + " JAVA")) {
      long pid = host.process().pid();

      assertThat(as(USER, "list").run()).containsPattern(" " + pid + " .* Plain");
      assertReached(host, pid, as(USER, "dump " + pid));
    }
  }

  @Test
  void aTmpThatOnlyRootMayEnterIsNamedAndTheJvmGetsNoSignal() throws IOException {
    String script =
        "unshare -m sh -c 'mount -t tmpfs none /tmp && /bin/cp Plain.class /tmp && cd /tmp && exec "
            + CAPABLE.replace("setpriv", Oracles.program("setpriv").toRealPath().toString())
            + " JAVA'";
    try (Child host = start(script);
        Child dump = as(USER, "dump " + host.process().pid()).start()) {
      assertThat(dump.awaitExit()).isEqualTo(1);
      assertThat(dump.err()).contains("may not read /proc/" + host.process().pid() + "/root");
      assertThat(host.out()).isEqualTo("ready\n");
    }
  }

  /** Followed from here, the link would lead to a folder of the container's choice in our own. */
  @Test
  void aContainersTmpThatIsALinkIsNotFollowed() throws IOException {
    Path ours = Files.createDirectory(folder.resolve("ours"));
    Oracles.program("chroot");
    String script =
        """
        unshare -m sh -c 'mkdir root && for d in usr etc proc dev; do mkdir root/$d && mount --rbind /$d root/$d; done \
        && cp -a /lib /lib64 /bin Plain.class root && ln -s %s root/tmp && exec chroot root JAVA'\
        """
            .formatted(ours);
    assumeTrue(Files.isSymbolicLink(Path.of("/lib")), "/lib is a part of /usr");
    try (Child host = start(script);
        Child profile = PlainHost.launcher("profile", host.process().pid(), "-e", "lock").start()) {
      assertThat(profile.awaitExit()).isEqualTo(1);
      assertThat(profile.err()).contains("its /tmp is a link");
      assertThat(ours).isEmptyDirectory();
      assertThat(host.out()).isEqualTo("ready\n");
    }
  }

  private void assertReached(Child host, long pid, Command command) {
    try (Child dump = command.start()) {
      assertThat(dump.awaitSuccess())
          .containsSubsequence("\"main\"", "native readBytes", "at Plain.main(", "JavaMain")
          .contains("\"VM Thread\"");
      assertThat(dump.err()).isEmpty();
      assertThat(PlainHost.files(pid, dump.process().pid())).isEmpty();
      assertThat(host.out() + host.err()).isEqualTo("ready\n");
    }
  }

  private Child start(String script) {
    String java = Jdk.JDK17.tool("java") + " -cp . Plain";
    return AgentJar.ready(
        Command.of("sh", "-c", "exec " + script.replace("JAVA", java)).in(folder));
  }

  private Command as(String user, String arguments) {
    String java = Jdk.JDK17.tool("java") + " -Djna.tmpdir=. -jar stackweave-agent.jar ";
    return Command.of("sh", "-c", "exec " + user + " " + java + arguments).in(folder);
  }
}
