package io.stackweave.agent.internal.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuestFileTest {
  @TempDir Path root;
  @TempDir Path elsewhere;

  @Test
  void theCopyIsReadableByAllAndALinkInItsPlaceIsNotFollowed() throws IOException {
    Path jar = Files.writeString(elsewhere.resolve("agent.jar"), "classes");
    Path tmp = Files.createDirectory(root.resolve("tmp"));
    try (GuestFile copy = GuestFile.into(root, ".jar", out -> Files.copy(jar, out))) {
      Path file = Path.of(root + copy.path());
      assertThat(file).hasContent("classes");
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-r--r--");
      Files.delete(file);
      Files.createSymbolicLink(file, jar);
    }
    assertThat(tmp).isEmptyDirectory();
    assertThat(jar).hasContent("classes");
  }

  @Test
  void aContainersTmpThatIsALinkIsRefused() throws IOException {
    Path jar = Files.writeString(root.resolve("agent.jar"), "classes");
    Files.createSymbolicLink(root.resolve("tmp"), elsewhere);

    assertThatIOException()
        .isThrownBy(() -> GuestFile.into(root, ".jar", out -> Files.copy(jar, out)));
    assertThat(elsewhere).isEmptyDirectory();
  }
}
