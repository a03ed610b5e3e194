package io.stackweave.jmx;

import static io.stackweave.jmx.Beans.await;
import static io.stackweave.jmx.Beans.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.jmx.internal.beans.ProfilerMXBean;
import io.stackweave.jmx.internal.beans.TriggersMXBean;
import io.stackweave.testing.Child;
import io.stackweave.testing.Jdk;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A diagnosis from inside the application, as a console and a trigger ask for it. */
class DiagnosisIT {
  @Test
  void isTakenKeptAndAnnounced(@TempDir Path folder) throws Exception {
    try (Child host = Jdk.JDK17.main(List.of(), RemoteHost.class, folder).start();
        JMXConnector console = RemoteConsoleIT.connect(host, "operator")) {
      MBeanServerConnection server = console.getMBeanServerConnection();
      ProfilerMXBean profiler = JMX.newMXBeanProxy(server, name("Profiler"), ProfilerMXBean.class);
      TriggersMXBean triggers = JMX.newMXBeanProxy(server, name("Triggers"), TriggersMXBean.class);
      List<Notification> heard = new CopyOnWriteArrayList<>();
      server.addNotificationListener(
          name("Profiler"), (news, unused) -> heard.add(news), null, null);

      assertThatThrownBy(() -> profiler.renderDiagnosis("text")).hasMessageContaining("take one");
      String text = profiler.diagnoseFor(2);
      assertThat(text).contains("Looked at and fine: ", "code cache (", "RemoteHost.compress");
      assertThat(profiler.renderDiagnosis("text")).isEqualTo(text);
      assertThat(Path.of(profiler.saveDiagnosis())).content().contains("<title>Diagnosis");

      triggers.addRule("process.uptime > 1ms then diagnose duration=2s");
      await(() -> !triggers.getHistory().isEmpty());
      assertThat(triggers.getHistory().get(0))
          .contains(
              "Diagnosis (trigger 1",
              "saved as " + folder.resolve("out/triggered"),
              "Looked at and fine");
      await(() -> heard.stream().filter(news -> news.getType().contains("diagnosis")).count() == 2);
      assertThat(heard)
          .filteredOn(news -> news.getType().equals("stackweave.diagnosis.finished"))
          .allSatisfy(
              news -> assertThat((String) news.getUserData()).startsWith("{\"version\":1,"));
    }
  }
}
