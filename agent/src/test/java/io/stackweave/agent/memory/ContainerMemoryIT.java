package io.stackweave.agent.memory;

import static io.stackweave.agent.memory.Account.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import io.stackweave.agent.AgentJar;
import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.EmulatedJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On AArch64, under a real limit, and as a user whom Yama does not let trace. */
@Tag("matrix")
class ContainerMemoryIT {
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  @Test
  void theChargeAgreesWithTheKernels(@TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String script =
        """
        set -e
        cp -r %s classes && cp %s agent.jar && chmod -R a+rX classes agent.jar
        user='nsenter --no-fork -S 1000 -G 1000'
        group=/sys/fs/cgroup/app
        grep -q cgroup2 /proc/mounts || mount -t cgroup2 none /sys/fs/cgroup
        echo +memory >/sys/fs/cgroup/cgroup.subtree_control
        mkdir $group && echo 256M >$group/memory.max
        echo 1 >/proc/sys/kernel/yama/ptrace_scope
        mkdir beside && mount -t tmpfs none beside
        mkfifo input
        (echo 0 >$group/cgroup.procs; exec $user %s <>input >host.log) &
        pid=$!
        until grep -q ready host.log; do sleep 1; done
        (echo 0 >$group/cgroup.procs; exec dd if=/dev/zero of=beside/file bs=1048576 count=30)
        $user %4$s memory $pid 2>/job/refusal || true
        $user %4$s memory $pid --probe -f json >/job/account
        cat $group/memory.current >/job/charge
        """
            .formatted(
                AgentJar.path().resolveSibling("test-classes"),
                AgentJar.path(),
                jdk.java(QUICK, "-Xmx256m", "-cp", "classes", Worker.class.getName()),
                jdk.java(QUICK, "-Djna.tmpdir=/tmp", "-jar", "agent.jar"));
    jdk.boot(folder, script).run();
    Account account = Account.parse(Files.readString(folder.resolve("account")));
    JsonObject container = account.json().getAsJsonObject("container");
    long charge = Long.parseLong(Files.readString(folder.resolve("charge")).strip());
    System.out.println(account.json() + " against a charge of " + charge);

    assertThat(folder.resolve("refusal")).content().contains("Yama", "--probe");
    assertThat(container.get("limitBytes").getAsLong()).isEqualTo(256 * MB);
    assertThat(container.get("chargedBytes").getAsLong()).isCloseTo(charge, withinPercentage(5));
    assertThat(container.get("otherBytes").getAsLong()).isCloseTo(30 * MB, withinPercentage(15));
    assertThat(container.get("fits").getAsBoolean()).isFalse();
    assertThat(account.bytes("unknown")).isLessThan(account.resident() / 20);
    assertThat(account.bytes("malloc-used")).isGreaterThan(MB);
  }
}
