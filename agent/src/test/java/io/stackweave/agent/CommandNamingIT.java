package io.stackweave.agent;

import static io.stackweave.agent.AgentJar.commandLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.agent.hosts.Worker;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import org.junit.jupiter.api.Test;

class CommandNamingIT {
  @Test
  void theCommandNamesNativeFramesAsTheJvmWould() throws Exception {
    try (Child host = AgentJar.ready(AgentJar.host(Jdk.JDK25, Worker.class))) {
      String byCommand =
          commandLine("dump", host.process().pid(), "-t", "main", "-f", "json").run();
      commandLine("attach", host.process().pid()).run();
      try (Jmx jmx = Jmx.connect(host)) {
        String byJvm = jmx.profiler().render(jmx.profiler().snapshot("main"), "json");

        assertThat(frames(byCommand)).contains("JavaMain").isEqualTo(frames(byJvm));
      }
    }
  }

  private static String frames(String json) {
    return json.substring(json.indexOf("\"frames\""));
  }
}
