package io.stackweave.internal.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.CaptureOptions;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.InterruptGenerator;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.definitions.ThreadState;
import io.stackweave.otf2.Otf2Archive;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnitsTest {
  private final Capture bytes =
      capture(Event.NATIVE_LIVE, 3L << 30, 5L << 30, ThreadState.RUNNABLE);
  private final Capture lock = capture(Event.LOCK, 340_000_000, 340_000_000, ThreadState.HOLDING);

  @Test
  void bytesAreShownWithTheirUnitAndSortedPastTwoGigabytes() {
    assertThat(bytes.render("collapsed")).isEqualTo("second 5368709120\nfirst 3221225472\n");
    assertThat(bytes.render("text")).contains("8 GB sampled every 512 KB", "5 GB   62.5%");
    assertThat(bytes.render("json")).contains("\"unit\":\"bytes\"", "\"intervalBytes\":524288");
  }

  @Test
  void aLocksTimeCountsOnceOnEitherSide() {
    assertThat(lock.count()).isEqualTo(340_000_000);
    assertThat(lock.render("collapsed")).isEqualTo("first 340000000\n");
    assertThat(lock.render("collapsed holders")).isEqualTo("second 340000000\n");
    assertThat(lock.render("text holders")).contains("340 ms", "held the locks.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bytes.render("text holders"))
        .withMessageContaining("for a lock profile");
  }

  @Test
  void anArchiveKeepsTheUnitAndBothSides(@TempDir Path folder) throws IOException {
    for (Capture capture : List.of(bytes, lock)) {
      assertThat(Otf2Archive.readCapture(capture.save("otf2", folder))).isEqualTo(capture);
    }
  }

  private static Capture capture(Event event, long first, long second, ThreadState secondState) {
    Definitions.Builder definitions = new Definitions.Builder();
    int thread = definitions.location(Examples.thread("main", 1));
    Samples samples = new Samples();
    int one = definitions.stack(List.of(Frame.stub("first")));
    samples.append(1, thread, one, first, ThreadState.BLOCKED);
    samples.append(
        2, thread, definitions.stack(List.of(Frame.stub("second"))), second, secondState);
    InterruptGenerator generator = InterruptGenerator.of(CaptureOptions.of(event));
    Header header = new Header(1, generator, 0, 10, 0, -1, "", List.of(), "box", 42, "VM");
    return new RecordedCapture(new Recording(header, definitions.build(), samples));
  }
}
