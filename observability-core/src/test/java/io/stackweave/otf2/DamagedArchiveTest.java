package io.stackweave.otf2;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Capture;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedArchiveTest {
  private final Capture capture = new RecordedCapture(Examples.profile());
  @TempDir Path folder;
  private Path anchor;

  @BeforeEach
  void save() throws IOException {
    anchor = capture.save("otf2", folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"traces.otf2", "traces.def", "traces/0.evt"})
  void aCutIsReportedWithItsFileAndOffset(String name) throws IOException {
    Path file = anchor.resolveSibling(name);
    byte[] whole = Files.readAllBytes(file);
    int unread = name.equals("traces.otf2") ? 11 : 1;
    for (int length = 0; length < whole.length - unread; length += 1 + length / 200) {
      Files.write(file, Arrays.copyOf(whole, length));
      reading(anchor)
          .hasMessageStartingWith(file + ", offset " + length + ": the file ends too early");
    }
  }

  @Test
  void aCutBetweenChunksIsReported() throws IOException {
    Path large = new RecordedCapture(Examples.random(1, 8000, 10)).save("otf2", folder);
    Path file = large.resolveSibling("traces.def");
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 256 << 10));

    reading(large).hasMessageStartingWith(file + ", offset 262144: the file ends too early");
  }

  @Test
  void aMutatedArchiveIsRefusedOrStillEqual() throws IOException {
    Path zip = Files.write(folder.resolve("capture.zip"), capture.toBytes("otf2"));
    Path definitions = anchor.resolveSibling("traces.def");
    List<Path> files =
        List.of(anchor, definitions, definitions, anchor.resolveSibling("traces/0.evt"), zip);
    Random random = new Random(5);
    int refused = 0;
    for (int round = 0; round < 1500; round++) {
      Path file = files.get(round % files.size());
      byte[] whole = Files.readAllBytes(file);
      Files.write(file, mutated(whole, random));
      try {
        assertThat(Otf2Archive.readCapture(file.equals(zip) ? zip : anchor)).isEqualTo(capture);
      } catch (Otf2FormatException e) {
        assertThat(e.file()).startsWith(folder.toString());
        assertThat(e.offset()).isNotNegative();
        refused++;
      }
      Files.write(file, whole);
    }
    assertThat(refused).isGreaterThan(1200);
  }

  @Test
  void whatIsNoArchiveIsNamedAsSuch() throws IOException {
    reading(Files.writeString(folder.resolve("a.json"), capture.render("json")))
        .hasMessageEndingWith("a.json, offset 0: this is not an OTF2 file");
    reading(anchor.resolveSibling("traces.def")).hasMessageContaining("ends in .otf2");
    reading(folder).hasMessageContaining("holds no OTF2 anchor file");
    reading(Files.write(folder.resolve("cut.zip"), Arrays.copyOf(capture.toBytes("otf2"), 900)))
        .hasMessageContaining("cut.zip, offset 900: the zip is damaged or cut short");
    reading(Files.copy(anchor, folder.resolve("alone.otf2")))
        .hasMessageContaining("alone.def, offset 0: the file is missing");
    reading(capture.save("otf2 enter-leave", folder)).hasMessageContaining("has no samples");
    assertThatThrownBy(() -> Otf2Archive.open(folder.resolve("none")))
        .hasMessageEndingWith("none: there is no such file or folder");
  }

  @Test
  void aLaterVersionIsRefused() throws IOException {
    String bytes = Files.readString(anchor, ISO_8859_1);
    Files.writeString(anchor, bytes.replace("VERSION\0" + 1, "VERSION\0" + 2), ISO_8859_1);

    reading(anchor).hasMessageContaining("the format version is 2, and this release reads up to 1");
  }

  private static byte[] mutated(byte[] whole, Random random) {
    byte[] bytes = whole.clone();
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(bytes.length - 1);
      switch (random.nextInt(4)) {
        case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
        case 1 -> bytes[at] = (byte) (random.nextInt(10) - 1);
        case 2 -> System.arraycopy(bytes, at + 1, bytes, at, bytes.length - at - 1);
        default -> Arrays.fill(bytes, at, Math.min(bytes.length, at + 9), (byte) random.nextInt());
      }
    }
    return bytes;
  }

  private static AbstractThrowableAssert<?, ?> reading(Path path) {
    return assertThatThrownBy(() -> Otf2Archive.readCapture(path))
        .isInstanceOf(Otf2FormatException.class);
  }
}
