package io.stackweave.otf2;

import static org.assertj.core.api.Assertions.assertThat;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.output.Examples;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoundTripTest {
  @TempDir Path folder;

  @Test
  void anArchiveOpensByItsAnchorItsFolderOrItsZip() throws IOException {
    Capture capture = new RecordedCapture(Examples.profile());
    Path anchor = capture.save("otf2", folder);
    Path zip = Files.write(folder.resolve("download.otf2"), capture.toBytes("otf2"));

    for (Path path : List.of(anchor, anchor.getParent(), zip)) {
      try (Otf2Archive archive = Otf2Archive.open(path)) {
        assertThat(archive.capture()).isEqualTo(capture);
        assertThat(archive.creator()).isEqualTo("Stackweave");
        assertThat(archive.properties()).containsEntry("STACKWEAVE::FORMAT_VERSION", "1");
      }
    }
  }

  @Test
  void theTwinsThatMacOsAddsAreNoSecondArchive() throws IOException {
    Capture capture = new RecordedCapture(Examples.profile());
    Path archive = capture.save("otf2", folder).getParent();
    Files.writeString(archive.resolve("._traces.otf2"), "Mac OS X");
    Path zip = folder.resolve("finder.zip");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip));
        Stream<Path> files = Files.walk(archive)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new ZipEntry("run/" + archive.relativize(file)));
        Files.copy(file, out);
      }
      out.putNextEntry(new ZipEntry("__MACOSX/run/._traces.otf2"));
    }

    assertThat(Otf2Archive.readCapture(zip)).isEqualTo(capture);
    assertThat(Otf2Archive.readCapture(archive)).isEqualTo(capture);
  }

  /** Never write this archive again: it stands for the files that people have saved. */
  @Test
  void anArchiveOfVersion1StillOpens() throws IOException {
    assertThat(Otf2Archive.readCapture(Archives.resource("version-1.otf2.zip")))
        .isEqualTo(new RecordedCapture(Examples.profile()));
  }

  @Test
  void randomRecordingsComeBackEqual() throws IOException {
    for (int seed = 0; seed < 30; seed++) {
      assertComesBack(new RecordedCapture(Examples.random(seed, 1 + seed * 9, seed * 40)));
    }
    assertComesBack(new RecordedCapture(Examples.random(99, 20_000, 60_000)));
  }

  @Test
  void anEmptyCaptureComesBackEqual() throws IOException {
    assertComesBack(new RecordedCapture(Examples.named(Event.SNAPSHOT, List.of())));
  }

  @Test
  void oddNamesComeBackEqual() throws IOException {
    List<String> names = new ArrayList<>(Examples.ODD_NAMES);
    Random random = new Random(1);
    String letters = "\\\\uu+00d8\0\ud83d\ude00$";
    for (int i = 0; i < 300; i++) {
      StringBuilder name = new StringBuilder();
      random.ints(8, 0, letters.length()).forEach(at -> name.append(letters.charAt(at)));
      names.add(name.toString());
    }
    assertComesBack(new RecordedCapture(Examples.named(Event.SNAPSHOT, names)));
  }

  @Test
  void namesOfAnyLengthComeBackEqual() throws IOException {
    List<String> names = new ArrayList<>(List.of("€".repeat(200_000), "x" + "😀".repeat(90_000)));
    for (int length = 245; length < 260; length++) {
      names.add("x".repeat(length));
    }
    for (int length = 79_993; length <= 80_001; length++) {
      names.add("x".repeat(length) + "\0\\u+");
    }
    assertComesBack(new RecordedCapture(Examples.named(Event.WALL, names)));
  }

  private void assertComesBack(Capture capture) throws IOException {
    Path zip = Files.write(folder.resolve("capture.zip"), capture.toBytes("otf2"));
    assertThat(Otf2Archive.readCapture(zip)).isEqualTo(capture);
    try (OutputStream out = Files.newOutputStream(zip)) {
      ArchiveWriter.compact(RecordedCapture.recordingOf(capture)).writeZip(out);
    }
    assertThat(Otf2Archive.readCapture(zip)).as("compact").isEqualTo(capture);
  }
}
