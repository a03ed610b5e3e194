package io.stackweave.otf2;

import static io.stackweave.otf2.GlobalDefinition.UNDEFINED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Capture;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.otf2.GlobalDefinition.ClockProperties;
import io.stackweave.otf2.GlobalDefinition.Location;
import io.stackweave.otf2.GlobalDefinition.LocationGroup;
import io.stackweave.otf2.GlobalDefinition.LocationProperty;
import io.stackweave.otf2.GlobalDefinition.Region;
import io.stackweave.otf2.GlobalDefinition.StringDef;
import io.stackweave.otf2.GlobalDefinition.SystemTreeNode;
import io.stackweave.otf2.GlobalDefinition.Unknown;
import io.stackweave.otf2.GlobalDefinitionCallbacks.Next;
import io.stackweave.otf2.GlobalDefinitionReader.Result;
import io.stackweave.otf2.GlobalDefinitionReader.Stop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallbacksTest {
  private final Capture capture = new RecordedCapture(Examples.profile());
  private final List<GlobalDefinition> seen = new ArrayList<>();
  private final GlobalDefinitionCallbacks.Callback<GlobalDefinition> collect =
      definition -> {
        seen.add(definition);
        return Next.CONTINUE;
      };
  @TempDir Path folder;

  @Test
  void aCaptureInMemoryGivesWhatItsArchiveGives() throws IOException {
    Result result = read(Archives.collectingAll(seen, Next.CONTINUE));

    assertThat(seen).isEqualTo(Archives.definitions(capture.save("otf2", folder)));
    assertThat(result).isEqualTo(new Result(seen.size(), Stop.END));
  }

  @Test
  void callbacksAreSetAloneUnsetAndCleared() throws IOException {
    GlobalDefinitionCallbacks callbacks = new GlobalDefinitionCallbacks();
    read(callbacks.set(Location.class, collect).set(Region.class, collect).unset(Region.class));
    assertThat(seen).hasSize(2).hasOnlyElementsOfType(Location.class);

    assertThat(read(callbacks.clear()).records()).isGreaterThan(100);
    assertThat(seen).hasSize(2);
  }

  @Test
  void readingResumesAfterAnInterruptAcrossChunks() throws IOException {
    Path anchor = new RecordedCapture(Examples.random(1, 8000, 10)).save("otf2", folder);
    List<GlobalDefinition> all = Archives.definitions(anchor);
    GlobalDefinitionCallbacks interrupting = Archives.collectingAll(seen, Next.INTERRUPT);

    try (Otf2Archive archive = Otf2Archive.open(anchor);
        GlobalDefinitionReader reader = archive.definitions()) {
      assertThat(reader.read(Archives.collectingAll(seen, Next.CONTINUE), 5))
          .isEqualTo(new Result(5, Stop.LIMIT));
      while (seen.size() < all.size()) {
        assertThat(reader.read(interrupting)).isEqualTo(new Result(1, Stop.INTERRUPTED));
      }
      assertThat(reader.read(interrupting)).isEqualTo(new Result(0, Stop.END));
      assertThat(reader.read(interrupting)).isEqualTo(new Result(0, Stop.END));
    }
    assertThat(seen).isEqualTo(all);
  }

  @Test
  void aFaultComesAfterTheGoodRecordsAndStays() throws IOException {
    Path anchor = bigEndianArchive(2, "0a 03 00 61 00", "0c 02 09 00");
    GlobalDefinitionCallbacks callbacks = Archives.collectingAll(seen, Next.CONTINUE);

    try (Otf2Archive archive = Otf2Archive.open(anchor);
        GlobalDefinitionReader reader = archive.definitions()) {
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThatThrownBy(() -> reader.read(callbacks))
            .hasMessageEndingWith("offset 23: an integer of up to 4 bytes claims to have 9");
      }
    }
    assertThat(seen).containsExactly(new StringDef(0, "a"));
  }

  /** What libotf2 3.0 reads but cannot write here. */
  @Test
  void bigEndianEarlierAndLaterRecordsAreRead() throws IOException {
    Path anchor =
        bigEndianArchive(
            7,
            "05 06 0203e8 00 0107", // No real time, as before 3.0.
            "0a 03 00 61 00",
            "63 03 010203", // A kind from the future.
            "0c 07 00 00 00 ff aabbcc", // Fields from the future.
            "0d 04 00 00 01 00", // No creator, as before 3.0.
            "0e ff 0000000000000007 020100 00 01 00 00",
            "1d 05 020100 00 00"); // Only a string, as before 2.0.

    assertThat(Archives.definitions(anchor))
        .containsExactly(
            new ClockProperties(1000, 0, 7, UNDEFINED),
            new StringDef(0, "a"),
            new Unknown(99, 31, 3),
            new SystemTreeNode(0, 0, 0, UNDEFINED),
            new LocationGroup(0, 0, 1, 0, UNDEFINED),
            new Location(256, 0, 1, 0, 0),
            new LocationProperty(256, 0, new AttributeValue(AttributeValue.STRING, 0)));
    assertThat(Archives.print(anchor, "-G"))
        .contains("Ticks per Seconds: 1000, Global Offset: 0, Length: 7", "\nUNKNOWN")
        .contains("Location: \"a\" <256>, Name: \"a\" <0>, Type: STRING, Value: \"a\" <0>");
  }

  private Result read(GlobalDefinitionCallbacks callbacks) throws IOException {
    try (GlobalDefinitionReader reader = GlobalDefinitionReader.of(capture)) {
      return reader.read(callbacks);
    }
  }

  private Path bigEndianArchive(int count, String... records) throws IOException {
    write("a.def", "0323 %016x %016x %s 0201".formatted(1, 0, String.join("", records)));
    return write(
        "a.otf2",
        "0323 4f54463200 0302 030002 %016x %016x 0101 %016x %016x 000000 %s 020100"
            .formatted(1 << 20, 1 << 20, 1, count, "00".repeat(20)));
  }

  private Path write(String name, String hex) throws IOException {
    return Files.write(folder.resolve(name), HexFormat.of().parseHex(hex.replace(" ", "")));
  }
}
