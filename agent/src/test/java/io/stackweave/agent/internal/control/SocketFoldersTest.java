package io.stackweave.agent.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SocketFoldersTest {
  /** Above the kernel's highest id. */
  private static final String NOBODY = ".stackweave-4194305-1-";

  @TempDir Path tmp;

  @Test
  @SuppressWarnings("try") // The socket only has to be open.
  void onlyTheFoldersOfDeadJvmsAreRemoved() throws IOException {
    LinuxProcess self = LinuxProcess.self();
    String running = ".stackweave-" + self.pid() + "-" + self.startTime() + "-1";
    listen(running).close();
    listen(NOBODY + "killed").close();
    Files.createDirectory(tmp.resolve(NOBODY + "opening"));
    Path abandoned = Files.createDirectory(tmp.resolve(NOBODY + "abandoned"));
    Files.setLastModifiedTime(abandoned, FileTime.fromMillis(0));
    Files.createDirectory(tmp.resolve(".stackweave-draft.part"));

    try (ServerSocketChannel inAnotherContainer = listen(NOBODY + "answers")) {
      SocketFolders.removeStale(tmp);
    }

    assertThat(tmp.toFile().list())
        .containsOnly(running, NOBODY + "opening", NOBODY + "answers", ".stackweave-draft.part");
  }

  private ServerSocketChannel listen(String folder) throws IOException {
    Path socket = Files.createDirectory(tmp.resolve(folder)).resolve(SocketFolders.SOCKET);
    return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
        .bind(UnixDomainSocketAddress.of(socket));
  }
}
