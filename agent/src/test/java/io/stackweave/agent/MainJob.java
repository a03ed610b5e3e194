package io.stackweave.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.testing.Child;
import io.stackweave.testing.Command;

/** What a person does first: a dump, a profile and an export, over JMX. */
final class MainJob {
  static final String JAVA_INTO_ZLIB =
      "Worker\\.work;java\\.util\\.zip\\.Deflater\\.deflate;.*"
          + ";Java_java_util_zip_Deflater_deflateBytesBytes;.* \\d+\n";

  private MainJob() {}

  /** The host has a thread in a method {@code Worker.work}, which calls zlib. */
  static void check(Command host) throws Exception {
    try (Receiver receiver = new Receiver();
        Child child =
            AgentJar.ready(host.env("OTEL_EXPORTER_OTLP_ENDPOINT", receiver.endpoint()))) {
      try (Jmx jmx = Jmx.connect(child)) {
        Jmx.ProfilerMXBean profiler = jmx.profiler();
        assertThat(profiler.isAvailable()).as(profiler.getStatus()).isTrue();
        assertThat(profiler.threadDump())
            .containsPattern("\n\"VM Thread\" .*\n(\t#.*\n)*\tnative ")
            .containsPattern(
                "readBytes \\(.*libjava.so\\)\n\tat java.io.FileInputStream.readBytes");

        long id = profiler.profile("cpu", 1, 5);
        assertThat(profiler.render(id, "collapsed")).containsPattern(JAVA_INTO_ZLIB);
        assertThat(profiler.export(id)).contains("is queued");
        Jmx.await("the profile arrives", () -> !receiver.bodies.isEmpty());
        assertThat(receiver.bodies.get(0))
            .contains("Worker.work", "Java_java_util_zip_Deflater_deflateBytesBytes");
      }
      child.process().getOutputStream().close();
      assertThat(child.awaitSuccess()).startsWith("ready\n");
      assertThat(child.err()).isEmpty();
    }
  }
}
