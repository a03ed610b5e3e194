package io.stackweave.agent.internal.control;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a JVM's socket is: in a private folder in its {@code /tmp}, as the attach mechanism's is.
 * The name holds the process's id and start time, since containers may share a {@code /tmp} and
 * ids, and ends at random, so that no other user can take it first.
 */
final class SocketFolders {
  static final String SOCKET = "socket";
  private static final int START_TIME_AFTER_NAME = 19;

  private SocketFolders() {}

  static Path create() throws IOException {
    return Files.createTempDirectory(Path.of("/tmp"), prefix(LinuxProcess.self()));
  }

  /** The sockets that the process's own user has made for it. */
  static List<Path> socketsOf(LinuxProcess process) throws IOException {
    List<Path> sockets = new ArrayList<>();
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(process.resolve("/tmp"), prefix(process) + "*")) {
      for (Path folder : folders) {
        if (Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS)
            .equals(process.uid())) {
          sockets.add(folder.resolve(SOCKET));
        }
      }
    }
    return sockets;
  }

  private static String prefix(LinuxProcess process) throws IOException {
    String stat = Files.readString(process.file("stat"), StandardCharsets.ISO_8859_1);
    String startTime =
        stat.substring(stat.lastIndexOf(") ") + 2).split(" ", -1)[START_TIME_AFTER_NAME];
    return ".stackweave-" + process.ownPid() + "-" + startTime + "-";
  }
}
