package io.stackweave.internal.definitions;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FileHashTest {
  @Test
  void oneThatIsNotWorkedOutYetEqualsOneThatWasSaved() {
    FileHash saved = FileHash.of("ba7816bf8f01cfea414140de5dae2223");

    assertThat(FileHash.ofEnds("abc".getBytes(US_ASCII))).hasSameHashCodeAs(saved).isEqualTo(saved);
    assertThat(FileHash.ofEnds("abd".getBytes(US_ASCII))).isNotEqualTo(saved);
  }
}
