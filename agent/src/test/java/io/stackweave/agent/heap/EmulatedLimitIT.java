package io.stackweave.agent.heap;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.stackweave.agent.AgentJar;
import io.stackweave.testing.EmulatedJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A JVM under a real limit on its memory, which writes to all of its heap all the time. */
class EmulatedLimitIT {
  private static final String QUICK = "-XX:TieredStopAtLevel=1";

  /**
   * Megabytes for the JVM's own mapped code and for a copy. The code fills the last one. With 0 the
   * kernel kills the JVM by itself, before any command runs.
   */
  private static final String ROOMS = "400 140 100 75 50 20 5 1";

  @Tag("matrix")
  @Test
  @EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
  void itSurvivesEveryAmountOfHeadroom(@TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String script =
        limitedHost(jdk)
            + """
            for room in %s; do
              anon=$(sed -n 's/^anon //p' $groups/app/memory.stat)
              cached=$(sed -n 's/^file //p' $groups/app/memory.stat)
              echo $(($(cat $groups/app/memory.current) - cached + room * 1048576)) >$groups/app/memory.max
              echo "$room MB over $anon: $(%s heap $pid 2>&1 | grep -v '^Reading' | head -1)"
            done
            kill -0 $pid && echo survived
            grep oom_kill $groups/app/memory.events
            """
                .formatted(
                    System.getProperty("rooms", ROOMS), jdk.java(QUICK, "-jar", AgentJar.path()));

    String output = jdk.boot(folder, script).run();

    System.out.print(output);
    assertThat(output)
        .contains("survived", "oom_kill 0", "Hoarder.CACHE", "memory ran short", "there is only");
  }

  @Tag("matrix")
  @Test
  @EnabledIfSystemProperty(named = EmulatedJdk.LONG_RUN, matches = "true")
  void aDiagnosisNamesTheLimit(@TempDir Path folder) throws IOException {
    EmulatedJdk jdk = EmulatedJdk.JDK17;
    String script =
        limitedHost(jdk)
            + """
            cached=$(sed -n 's/^file //p' $groups/app/memory.stat)
            echo $(($(cat $groups/app/memory.current) - cached + 15 * 1048576)) >$groups/app/memory.max
            %s diagnose $pid -f json >/job/diagnosis
            kill -0 $pid && echo survived
            """
                .formatted(jdk.java(QUICK, "-jar", AgentJar.path()));

    assertThat(jdk.boot(folder, script).run()).contains("survived");
    JsonObject first =
        JsonParser.parseString(Files.readString(folder.resolve("diagnosis")))
            .getAsJsonObject()
            .getAsJsonArray("findings")
            .get(0)
            .getAsJsonObject();
    System.out.println(first);
    assertThat(first.get("kind").getAsString()).isEqualTo("memory-limit");
    assertThat(first.get("severity").getAsString()).isEqualTo("critical");
  }

  /** Starts the JVM in the group {@code app}, and leaves its id in {@code pid}. */
  private static String limitedHost(EmulatedJdk jdk) throws IOException {
    return """
    export STACKWEAVE_SYMBOLS_PATH=/none
    groups=/sys/fs/cgroup
    mount -t cgroup2 none $groups && echo +memory >$groups/cgroup.subtree_control
    mkdir $groups/app && mkfifo input
    echo $$ >$groups/app/cgroup.procs
    %s <>input >host.log &
    pid=$!
    echo $$ >$groups/cgroup.procs
    until grep -q ready host.log; do sleep 1; done
    echo 1 >$groups/app/memory.oom.group
    """
        .formatted(
            jdk.java(QUICK, "-Xms200m", "-Xmx200m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC")
                + " -cp "
                + Heaps.hoarderClasses()
                + " Hoarder map=100 scribble");
  }
}
