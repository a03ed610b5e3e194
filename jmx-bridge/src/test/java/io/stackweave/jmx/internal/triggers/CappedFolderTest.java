package io.stackweave.jmx.internal.triggers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.jmx.ScriptedStackweave;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CappedFolderTest {
  private final Capture capture = ScriptedStackweave.madeUp(1, Event.CPU, "");
  @TempDir Path folder;

  @Test
  void theOldestCapturesMakeRoomAndOtherFilesStay() throws IOException {
    Path archive = Files.createDirectory(folder.resolve("stackweave-oldest"));
    Files.write(archive.resolve("events"), new byte[50]);
    Files.setLastModifiedTime(archive, FileTime.fromMillis(1000));
    Path newer = Files.write(folder.resolve("stackweave-newer"), new byte[50]);
    Path notes = Files.write(folder.resolve("notes.txt"), new byte[500]);
    Files.setLastModifiedTime(notes, FileTime.fromMillis(0));

    Path saved = new CappedFolder(folder, 100).save(capture::save, "collapsed");

    assertThat(saved).hasContent("root;leaf 3");
    try (var left = Files.list(folder)) {
      assertThat(left).containsExactlyInAnyOrder(saved, newer, notes);
    }
  }

  @Test
  void aCaptureAboveTheCapCostsNoOlderOne() throws IOException {
    Path older = Files.write(folder.resolve("stackweave-older"), new byte[5]);
    assertThatThrownBy(() -> new CappedFolder(folder, 8).save(capture::save, "json"))
        .hasMessageContaining("triggers.max-disk");
    try (var left = Files.list(folder)) {
      assertThat(left).containsExactly(older);
    }
  }
}
