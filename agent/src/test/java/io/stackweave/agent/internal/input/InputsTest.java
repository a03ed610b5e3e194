package io.stackweave.agent.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Command;
import io.stackweave.testing.Jdk;
import io.stackweave.testing.Oracles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputsTest {
  private static final Path ARCHIVE =
      Oracles.projectRoot()
          .resolve("observability-core/src/test/resources/io/stackweave/otf2/version-1.otf2.zip");
  private static final String STACKS =
      """
      app.Main.run;app.Zip.pack;deflate 10
      app.Main.run;app.Sum.add 9
      [gap: cut];call_stub 1
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"otf2", "jfr", "json", "collapsed", "collapsed threads"})
  void whatWeWriteIsReadBackUnderAnyNameAndGzipped(String format) throws IOException {
    byte[] bytes = read(ARCHIVE).toBytes(format);

    for (byte[] saved : List.of(bytes, gzip(bytes))) {
      Capture again = read(saved);
      assertThat(again.render("collapsed")).isEqualTo(STACKS);
      assertThat(again.render("text"))
          .contains("deflate <- app.Zip.pack", "app.Sum.add <- app.Main.run");
      for (OutputFormat other : OutputFormat.values()) {
        assertThat(again.toBytes(other.toString())).isNotEmpty();
      }
    }
  }

  @Test
  void jsonKeepsAllButTimesAndJfrKeepsThose() throws IOException {
    Capture original = read(ARCHIVE);
    Capture json = read(original.toBytes("json"));
    Capture jfr = read(original.toBytes("jfr"));

    assertThat(json.render("json").replace("\"properties\":{\"untimed\":\"true\"},", ""))
        .isEqualTo(original.render("json"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> json.render("text to=1s"))
        .withMessageContaining("save the capture as otf2 or jfr");
    assertThat(jfr.render("collapsed threads from=100ms to=500ms"))
        .isEqualTo("[main tid=43];app.Main.run;app.Sum.add 7\n");
    assertThat(jfr.render("text").lines().limit(7))
        .containsExactlyElementsOf(original.render("text").lines().limit(7).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "collapsed"})
  void textIsReadAsPeopleSaveIt(String format) throws IOException {
    String clean = read(ARCHIVE).render(format);
    for (byte[] saved :
        List.of(
            clean.replace("\n", "\r\n").getBytes(UTF_8),
            clean.replace("\n", "\r").getBytes(UTF_8),
            ("\ufeff" + clean).getBytes(UTF_8),
            ("\ufeff" + clean).getBytes(StandardCharsets.UTF_16LE),
            ("\n" + clean.replace("\n", " \t\n\n")).getBytes(UTF_8),
            clean.strip().getBytes(UTF_8))) {
      assertThat(read(saved).render("collapsed")).isEqualTo(STACKS);
    }
  }

  @Test
  void anotherProfilersCollapsedStacksMatchOurs() throws IOException {
    Capture foreign =
        read(
            "# by hand\napp/Main.run_[0];app/Sum.add_[i]\t9.0\napp/Main.run_[j];inflate.isra.0 2\n"
                .getBytes(UTF_8));

    assertThat(foreign.render("collapsed"))
        .isEqualTo("app.Main.run;app.Sum.add 9\napp.Main.run;inflate.isra.0 2\n");
    assertThat(foreign.render("text"))
        .contains("CPU profile: 11 samples,", "Java: app", "native code");
  }

  @ParameterizedTest
  @CsvSource({
    "html, an HTML page",
    "text, a report for the terminal",
    "speedscope, a speedscope file",
    "pprof, a pprof profile",
    "otlp, an OTLP message"
  })
  void aFormatThatCannotBeReadIsNamed(String format, String name) throws IOException {
    byte[] bytes = read(ARCHIVE).toBytes(format);
    assertThatIOException()
        .isThrownBy(() -> read(bytes))
        .withMessageContainingAll("download: it is " + name, "give a capture");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "`` | it is empty",
        "hello | in no format that Stackweave knows",
        "`2026-01-01 10:00:00\nFull thread dump OpenJDK 17` | a thread dump as text",
        "JAVA PROFILE 1.0.2 | a heap dump",
        "{\"name\": 1} | not a capture in Stackweave's format",
        "{\"version\": 2, \"stacks\": []} | use a later Stackweave",
        "{\"event\": \"cpu\", \"stacks\": [{\"count\": | damaged or cut short at line 1",
        "{\"event\": \"gpu\", \"stacks\": []} | \"gpu\" is not one of",
        "`a;b 1\na;c 1,234` | line 2 is not a collapsed stack"
      })
  void aBadFileIsRefusedWithItsCause(String content, String message) {
    assertThatIOException()
        .isThrownBy(() -> read(content.getBytes(UTF_8)))
        .withMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jfr", "otf2"})
  void aFileThatWasCutShortIsRefused(String format) throws IOException {
    byte[] whole = read(ARCHIVE).toBytes(format);
    for (byte[] bytes : List.of(whole, gzip(whole))) {
      assertThatIOException()
          .isThrownBy(() -> read(Arrays.copyOf(bytes, bytes.length / 2)))
          .withMessageContainingAll("download", "cut short");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK17", "JDK25"})
  void aRecordingByTheJdkHasTheCountsOfItsSummary(Jdk jdk) throws IOException {
    Path file = folder.resolve("own.jfr");
    jdk.main(List.of(), Recorded.class, file).run();
    String summary = Command.of(jdk.tool("jfr"), "summary", file).run();

    Capture cpu = read(file);
    assertThat(summary).containsPattern("jdk.ExecutionSample +" + cpu.count() + " ");
    assertThat(cpu.interval()).isEqualTo(Duration.ofMillis(10));
    assertThat(cpu.render("collapsed threads"))
        .containsPattern("\\[main tid=\\d+];.*InputsTest\\$Recorded.work");

    Recording alloc = Inputs.read(file, Optional.of(Event.ALLOC));
    assertThat(summary)
        .containsPattern("jdk.ObjectAllocationSample +" + alloc.samples().size() + " ");
    assertThat(new RecordedCapture(alloc).render("collapsed")).contains("Recorded.work;byte[] ");

    Capture lock = new RecordedCapture(Inputs.read(file, Optional.of(Event.LOCK)));
    assertThat(lock.render("collapsed thread=waiter")).contains("Recorded.enter;java.lang.Class ");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Inputs.read(file, Optional.of(Event.LIVE)))
        .withMessageContaining("it has: cpu, alloc, lock");
  }

  /** Works, while another thread waits for its monitor, until it has used half a second of CPU. */
  static final class Recorded {
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
      try (jdk.jfr.Recording recording = new jdk.jfr.Recording()) {
        recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
        Stream.of("ActiveSetting", "ObjectAllocationSample", "JavaMonitorEnter")
            .forEach(type -> recording.enable("jdk." + type).withStackTrace());
        recording.start();
        Thread waiter = new Thread(Recorded::enter, "waiter");
        work(waiter);
        waiter.join();
        recording.stop();
        recording.dump(Path.of(args[0]));
      }
    }

    private static synchronized void work(Thread waiter) {
      waiter.start();
      var threads = ManagementFactory.getThreadMXBean();
      long end = threads.getCurrentThreadCpuTime() + 500_000_000;
      while (threads.getCurrentThreadCpuTime() < end || waiter.getState() != Thread.State.BLOCKED) {
        for (int i = 0; i < 1000; i++) {
          byte[] bytes = new byte[4096];
          bytes[0] = (byte) Arrays.hashCode(bytes);
          sink = bytes;
        }
      }
    }

    private static void enter() {
      synchronized (Recorded.class) {
        sink = null;
      }
    }

    private Recorded() {}
  }

  private Capture read(byte[] content) throws IOException {
    return read(Files.write(folder.resolve("download"), content));
  }

  private static Capture read(Path file) throws IOException {
    return new RecordedCapture(Inputs.read(file, Optional.empty()));
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
