package io.stackweave.internal.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.stackweave.Capture;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.testing.Jdk;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class DownloadTest {
  private static final Capture LARGE = new RecordedCapture(Examples.random(1, 2_000, 5_000));

  @Test
  void itHasTheFormatsBytes() throws IOException {
    try (InputStream download = Download.of(LARGE, "json")) {
      assertThat(download.readAllBytes())
          .hasSizeGreaterThan(1 << 20)
          .isEqualTo(LARGE.toBytes("json"));
      assertThat(download.read()).isEqualTo(-1);
    }
  }

  @Test
  void aRefusalComesBeforeTheFirstByte() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Download.of(LARGE, "json from=1h"))
        .withMessageContaining("The range begins at");
  }

  @Test
  void theWriterEndsWhenItsReaderLeaves() throws InterruptedException {
    Download.of(LARGE, "json").close();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().equals("stackweave-download")) {
        thread.join(30_000);
        assertThat(thread.isAlive()).isFalse();
      }
    }
  }

  @Test
  void anOutputMayBeLargerThanTheHeap() {
    String bytes = Jdk.JDK17.main(List.of("-Xmx48m"), Drain.class).run().strip();
    assertThat(Long.parseLong(bytes)).isGreaterThan(48 << 20);
  }

  static final class Drain {
    public static void main(String[] args) throws IOException {
      try (InputStream download =
          Download.of(new RecordedCapture(Examples.random(1, 20_000, 70_000)), "json")) {
        System.out.println(download.transferTo(OutputStream.nullOutputStream()));
      }
    }
  }
}
