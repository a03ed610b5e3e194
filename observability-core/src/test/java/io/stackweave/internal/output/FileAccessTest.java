package io.stackweave.internal.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileAccessTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "r--r-----", "rw-rw-rw-"})
  void aReplacedFileKeepsItsModeAndItsDraftIsPrivate(String mode) throws IOException {
    Path file = Files.writeString(folder.resolve("dump.txt"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));

    WholeFiles.replace(
        file,
        out -> {
          Path draft = folder.toFile().listFiles((in, name) -> name.endsWith(".part"))[0].toPath();
          assertThat(modeOf(draft)).isEqualTo("rwx------");
          out.write('n');
        });

    assertThat(file).hasContent("n");
    assertThat(modeOf(file)).isEqualTo(mode);
  }

  private static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
