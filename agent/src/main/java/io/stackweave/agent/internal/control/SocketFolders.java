package io.stackweave.agent.internal.control;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a JVM's socket is: in a private folder in its {@code /tmp}, as the attach mechanism's is.
 * The name holds the process's id and start time, since containers may share a {@code /tmp} and
 * ids, and ends in a reading of the clock, so that no other user can take it first.
 */
public final class SocketFolders {
  static final String SOCKET = "socket";
  private static final String PREFIX = ".stackweave-";
  private static final Path TMP = Path.of("/tmp");

  /** No JVM takes this long between making its folder and listening in it. */
  private static final long LONGEST_OPENING_MILLIS = 60_000;

  private SocketFolders() {}

  /** Not createTempDirectory, whose SecureRandom would load the JDK's security providers. */
  static Path create() throws IOException {
    removeStale();
    String prefix = prefix(LinuxProcess.self());
    while (true) {
      try {
        return Files.createDirectory(
            TMP.resolve(prefix + Long.toUnsignedString(System.nanoTime())),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } catch (FileAlreadyExistsException taken) {
        // The next reading differs.
      }
    }
  }

  /** The sockets that the process's own user has made for it. */
  public static List<Path> socketsOf(LinuxProcess process) throws IOException {
    List<Path> sockets = new ArrayList<>();
    for (Path folder : named(process.resolve("/tmp"), prefix(process))) {
      if (belongs(folder, process.uid()) && belongs(folder.resolve(SOCKET), process.uid())) {
        sockets.add(folder.resolve(SOCKET));
      }
    }
    return sockets;
  }

  /** Removes this user's folders whose JVM was killed before it could. */
  public static void removeStale() {
    removeStale(TMP);
  }

  static void removeStale(Path tmp) {
    for (Path folder : named(tmp, PREFIX)) {
      try {
        if (isStale(folder)) {
          Files.deleteIfExists(folder.resolve(SOCKET));
          Files.delete(folder);
        }
      } catch (IOException goneOrInUse) {
        // Then it is not ours to remove.
      }
    }
  }

  private static boolean isStale(Path folder) throws IOException {
    String[] parts = folder.getFileName().toString().substring(PREFIX.length()).split("-", -1);
    if (parts.length != 3
        || !Files.isDirectory(folder, NOFOLLOW_LINKS)
        || !belongs(folder, LinuxProcess.self().uid())
        || isRunning(parts[0], parts[1])) {
      return false;
    }
    if (!Files.exists(folder.resolve(SOCKET), NOFOLLOW_LINKS)) {
      long age = System.currentTimeMillis() - Files.getLastModifiedTime(folder).toMillis();
      return age > LONGEST_OPENING_MILLIS;
    }
    // A JVM in another container that shares this /tmp is not in our /proc, but it answers.
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      channel.configureBlocking(false);
      channel.connect(UnixDomainSocketAddress.of(folder.resolve(SOCKET)));
      return false;
    } catch (ConnectException nobodyListens) {
      return true;
    }
  }

  private static boolean isRunning(String pid, String startTime) {
    try {
      return new LinuxProcess(Long.parseLong(pid)).startTime().equals(startTime);
    } catch (IOException ended) {
      return false;
    } catch (NumberFormatException notOneOfOurs) {
      return true;
    }
  }

  private static List<Path> named(Path parent, String prefix) {
    List<Path> paths = new ArrayList<>();
    String[] names = parent.toFile().list();
    for (String name : names == null ? new String[0] : names) {
      if (name.startsWith(prefix)) {
        paths.add(parent.resolve(name));
      }
    }
    return paths;
  }

  private static boolean belongs(Path path, int uid) {
    try {
      return !Files.isSymbolicLink(path)
          && Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS).equals(uid);
    } catch (IOException gone) {
      return false;
    }
  }

  private static String prefix(LinuxProcess process) throws IOException {
    return PREFIX + process.ownPid() + "-" + process.startTime() + "-";
  }
}
