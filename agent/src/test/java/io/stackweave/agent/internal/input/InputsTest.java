package io.stackweave.agent.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Oracles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
        "`2026-01-01 10:00:00\nFull thread dump OpenJDK 17` | a thread dump that is cut short",
        "{\"name\": 1} | not a capture in Stackweave's format",
        "{\"version\": 2, \"stacks\": []} | use a later Stackweave",
        "{\"event\": \"cpu\", \"stacks\": [{\"count\": | damaged or cut short at line 1",
        "{\"event\": \"gpu\", \"stacks\": []} | \"gpu\" is not one of",
        "`a;b 36028797018963967\na;c 1` | its counts add up to more than",
        "a;b 99999999999999999999999 | its counts add up to more than",
        "`{\"stacks\": [{\"count\": 1e30}]}` | is too large",
        "`10:00:01 served 15\n10:00:02 served a;b 16` | in no format that Stackweave knows",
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

  @Test
  void linesThatAreNoStacksAreSkippedAndCounted() throws IOException {
    Capture capture = read("Started\na;b 3\n12:00:01 INFO took 40\na;b 4\na;c 1\n".getBytes(UTF_8));

    assertThat(capture.render("collapsed")).isEqualTo("a;b 7\na;c 1\n");
    assertThat(capture.render("text"))
        .contains("Left out of download: lines that are not stacks: 2, from line 1, \"Started\"");
  }

  @Test
  void textThatTurnsIntoSomethingElseIsRefused() {
    byte[] text = ("a;b 1\n".repeat(20_000) + "no stack\n".repeat(30_000)).getBytes(UTF_8);

    assertThatIOException()
        .isThrownBy(() -> read(text))
        .withMessageContaining("most of its lines are not collapsed stacks, such as line 20001");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 0, in no format that Stackweave knows",
    "'a;b 1\na;b 1\n', 59, line 3 has more than 8 million characters",
    "PK, 0, give it as a plain file",
  })
  void aSmallFileThatUnpacksToAHugeOneIsRefused(String start, byte filler, String message)
      throws IOException {
    byte[] megabyte = new byte[1 << 20];
    Arrays.fill(megabyte, filler);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    packed.write(gzip(start.equals("PK") ? "PK\3\4".getBytes(UTF_8) : start.getBytes(UTF_8)));
    byte[] member = gzip(megabyte);
    for (int i = 0; i < 100; i++) {
      packed.write(member);
    }

    assertThatIOException()
        .isThrownBy(() -> read(packed.toByteArray()))
        .withMessageContaining(message);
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
