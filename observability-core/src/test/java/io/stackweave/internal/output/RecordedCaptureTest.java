package io.stackweave.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RecordedCaptureTest {
  private final Capture capture = new RecordedCapture(Examples.profile());

  @Test
  void formatsAreReadAsPeopleTypeThem() {
    assertThat(capture.render(" COLLAPSED,\tThreads\r\n"))
        .isEqualTo(capture.render("collapsed threads"))
        .isNotEqualTo(capture.render("collapsed"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "svg | Unknown format \"svg\"; allowed: text, collapsed, json, html, pprof, otlp, otf2",
        "' ' | Unknown format \"\"",
        "collapsed grouped | Unknown option \"grouped\" for collapsed; allowed: threads, trace=ID",
        "json trace=12 | give 32 hexadecimal digits",
        "json trace= | give 32 hexadecimal digits",
        "pprof | pprof is not text"
      })
  void aBadFormatIsRefusedWithWhatIsAllowed(String format, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> capture.render(format))
        .withMessageContaining(message);
  }

  @Test
  void aHugeFormatIsRefusedWithoutBeingRepeated() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> capture.render("x".repeat(1_000_000)))
        .withMessage("The format has 1000000 characters; allowed: up to 4096");
  }

  @Test
  void aTraceKeepsOnlyItsSamplesAndThreads() {
    String id = Examples.SPAN.traceId().toUpperCase(Locale.ROOT);
    Capture trace = capture.forTrace(" " + id);

    assertThat(trace.count()).isEqualTo(10);
    assertThat(trace.render("collapsed")).isEqualTo("app.Main.run;app.Zip.pack;deflate 10\n");
    assertThat(trace.render("html")).doesNotContain("app.Sum.add", "Not covered");
    assertThat(RecordedCapture.recordingOf(trace).definitions().locations()).hasSize(1);
    assertThat(capture.render("json TRACE = " + id)).isEqualTo(trace.render("json"));
    assertThat(trace.forTrace(id)).isEqualTo(trace);
  }

  @ParameterizedTest
  @EnumSource
  void everyFormatTakesEmptyCapturesAndOddNames(OutputFormat format) {
    for (Event event : Event.values()) {
      Capture odd = new RecordedCapture(Examples.named(event, Examples.ODD_NAMES));
      byte[] full = odd.toBytes(format.toString());
      byte[] empty = odd.forTrace("0".repeat(32)).toBytes(format.toString());

      assertThat(full.length).isGreaterThan(empty.length);
      if (format.isText()) {
        assertThat(new String(full, UTF_8)).contains("emoji 😀 é").doesNotContain("\0", "\r");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFileNameGivesItsFormat(OutputFormat format) {
    String name = "My.Profile." + format.extension().toUpperCase(Locale.ROOT);

    assertThat(OutputFormat.forFileName(name)).contains(format);
    assertThat(OutputFormat.forFileName(name + ".bak")).isEmpty();
  }

  @Test
  void anOutputThatWouldExhaustTheHeapIsRefusedAndCanBeSaved(@TempDir Path folder) {
    String printed =
        Jdk.JDK17
            .main(List.of("-Xmx32m", "-XX:+ExitOnOutOfMemoryError"), SmallHeap.class, folder)
            .run();

    assertThat(printed)
        .contains("save it to a file")
        .containsPattern("(?m)^\\d+$")
        .contains("saved 42 MB");
  }

  /** Has 2,000 contexts, which spell out to two million frames. */
  static final class SmallHeap {
    public static void main(String[] args) throws IOException {
      Definitions.Builder definitions = new Definitions.Builder();
      int frame = definitions.frame(Examples.java("app.Deep.recurseAgain"));
      Samples samples = new Samples();
      for (int context = -1; samples.size() < 2000; ) {
        int thread = definitions.location(Examples.thread("worker", samples.size()));
        context = definitions.context(context, frame);
        samples.append(Examples.START, thread, context, 1, ThreadState.RUNNABLE);
      }
      Capture deep =
          new RecordedCapture(
              new Recording(
                  Examples.header(Event.CPU, "", List.of()), definitions.build(), samples));
      for (String format : List.of("collapsed", "html threads")) {
        try {
          System.out.println(deep.render(format).length());
        } catch (IllegalStateException refused) {
          System.out.println(refused.getMessage());
        }
      }
      long size = Files.size(deep.save("collapsed", Path.of(args[0])));
      System.out.println("saved " + Math.round(size / 1048576.0) + " MB");
    }

    private SmallHeap() {}
  }
}
