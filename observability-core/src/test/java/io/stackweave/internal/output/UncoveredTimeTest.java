package io.stackweave.internal.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UncoveredTimeTest {
  @ParameterizedTest
  @ValueSource(strings = {"text", "pprof", "otlp", "speedscope"})
  void aFormatWithNoFieldForItSaysItInWords(String format) throws IOException {
    byte[] bytes = new RecordedCapture(Examples.profile()).toBytes(format);
    if (format.equals("pprof")) {
      bytes = new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes();
    }
    assertThat(new String(bytes, ISO_8859_1)).contains("Not covered by samples: ");
  }
}
