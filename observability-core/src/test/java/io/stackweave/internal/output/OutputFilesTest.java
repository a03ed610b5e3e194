package io.stackweave.internal.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.stackweave.Capture;
import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.otf2.Otf2Archive;
import io.stackweave.testing.Child;
import io.stackweave.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputFilesTest {
  private final Recording recording = Examples.profile();
  private final Capture capture = new RecordedCapture(recording);
  @TempDir Path folder;

  @Test
  void aSavedFileHasTheDownloadsBytesAndSaysWhatItIs() throws IOException {
    Path file = capture.save("pprof", folder.resolve("new/folder"));

    assertThat(file)
        .hasFileName("stackweave-42-cpu-3-20231114-221320.pb.gz")
        .hasBinaryContent(capture.toBytes("pprof"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "otf2"})
  void racingSavesGetNamesOfTheirOwn(String format) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    Set<Path> files = new HashSet<>();
    try {
      Callable<Path> save = () -> capture.save(format, folder);
      for (Future<Path> saved : pool.invokeAll(Collections.nCopies(24, save))) {
        files.add(saved.get());
      }
    } finally {
      pool.shutdown();
    }

    assertThat(files).hasSize(24).allSatisfy(file -> assertThat(file).isNotEmptyFile());
    assertThat(folder.toFile().list()).hasSize(24);
  }

  @Test
  void aFailedWriteLeavesNothingAndKeepsTheEarlierFile() throws IOException {
    Path earlier = Files.writeString(folder.resolve("out.txt"), "earlier");
    WholeFiles.Content failing =
        out -> {
          out.write(new byte[200_000]);
          assertThat(folder.toFile().list((unused, name) -> !name.startsWith("."))).hasSize(1);
          throw new IOException("No space left on device");
        };

    assertThatIOException()
        .isThrownBy(() -> WholeFiles.replace(earlier, failing))
        .withMessage("Cannot write " + earlier + ": No space left on device");
    assertThatIOException().isThrownBy(() -> WholeFiles.create(folder, "out", "txt", failing));
    assertThat(folder.toFile().list()).containsExactly("out.txt");
    assertThat(earlier).hasContent("earlier");
  }

  @Test
  void aBadPlaceIsExplained() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));

    assertThatIOException()
        .isThrownBy(() -> Outputs.writeFile(recording, "json", folder.resolve("no/out.json")))
        .withMessageContaining("its folder does not exist");
    assertThatIOException()
        .isThrownBy(() -> capture.save("json", file))
        .withMessageContaining(file + " is not a folder");
  }

  @Test
  void aLinkAndAPipeAreWrittenThrough() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);
    Path pipe = folder.resolve("pipe");
    Command.of("mkfifo", pipe).run();

    Outputs.writeFile(recording, "collapsed", link);
    try (Child reader = Command.of("cat", pipe).start()) {
      Outputs.writeFile(recording, "collapsed", pipe);
      assertThat(reader.awaitSuccess()).isEqualTo(capture.render("collapsed"));
    }

    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent(capture.render("collapsed"));
  }

  @Test
  void anArchiveReplacesAnEarlierOne() throws IOException {
    Path anchor = folder.resolve("out.otf2");
    Outputs.writeFile(Examples.named(Event.WALL, List.of("a", "b", "c")), "otf2", anchor);
    Outputs.writeFile(recording, "otf2", anchor);

    assertThat(Otf2Archive.readCapture(anchor)).isEqualTo(capture);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("out.otf2", "out.def", "out");
    assertThat(folder.resolve("out/2.evt")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anArchiveReplacesNoOtherFolder(boolean besideAnAnchor) throws IOException {
    Path anchor = folder.resolve("src.otf2");
    Path precious = Files.createFile(Files.createDirectory(folder.resolve("src")).resolve("a.c"));
    if (besideAnAnchor) {
      Files.createFile(anchor);
    }

    assertThatIOException()
        .isThrownBy(() -> Outputs.writeFile(recording, "otf2", anchor))
        .withMessageContaining("choose another name");
    assertThat(precious).exists();
    assertThat(folder.toFile().list()).hasSize(besideAnAnchor ? 2 : 1);
  }
}
