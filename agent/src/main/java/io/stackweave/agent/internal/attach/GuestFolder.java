package io.stackweave.agent.internal.attach;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.stackweave.agent.internal.control.LinuxProcess;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/**
 * A folder of another process, in which the command acts as that process's user and group. A JVM
 * takes an attach from nobody else. The command may be root's, and that user may swap any name for
 * a link, so the folder is held by a descriptor.
 */
final class GuestFolder implements AutoCloseable {
  private static final String FILE_PREFIX = "libstackweave-guest-";

  /** No command needs its file for this long. */
  private static final Duration LONGEST_USE = Duration.ofMinutes(5);

  private final LinuxProcess process;
  private final String theirPath;
  private final int descriptor;

  private interface Step<T> {
    T run() throws IOException;
  }

  private GuestFolder(LinuxProcess process, String theirPath, int descriptor) {
    this.process = process;
    this.theirPath = theirPath;
    this.descriptor = descriptor;
  }

  /** The path is absolute, as that process knows it. */
  static GuestFolder open(LinuxProcess process, String path) throws IOException {
    Path root = process.file("root");
    if (!Files.isReadable(root)) {
      if (!process.mountOf(path).equals(LinuxProcess.self().mountOf(path))) {
        throw new IOException(
            "it has a "
                + path
                + " of its own, and this user may not read "
                + root
                + "; run the command as root");
      }
      root = Path.of("/");
    }
    // In a container, a link would lead into this process's own file system.
    boolean followsLinks = Files.isSameFile(root, Path.of("/"));
    int descriptor = Libc.openPath(root);
    for (Path name : Path.of(path).normalize()) {
      int parent = descriptor;
      try {
        Path next = pathOf(parent).resolve(name);
        descriptor = Libc.openPath(next);
        if (!followsLinks && !isOpenAs(next, descriptor)) {
          Libc.close(descriptor);
          throw new IOException("its " + path + " is a link");
        }
      } finally {
        Libc.close(parent);
      }
    }
    return new GuestFolder(process, path, descriptor);
  }

  /** A file in it, as this process and its children can reach it. */
  Path ours(String name) throws IOException {
    return LinuxProcess.self().file("fd/" + descriptor).resolve(name);
  }

  /** The same, as that process knows it. */
  String theirs(String name) {
    return theirPath + "/" + name;
  }

  /** How long ago a file was last written; empty if there is none. */
  Optional<Duration> age(String name) {
    try {
      Instant written = Files.getLastModifiedTime(ours(name), NOFOLLOW_LINKS).toInstant();
      return Optional.of(Duration.between(written, Instant.now()));
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  /** Fails if the name is taken. */
  void create(String name, byte[] content) throws IOException {
    Path file = ours(name);
    asGuest(() -> Files.write(file, content, CREATE_NEW));
  }

  void delete(String name) throws IOException {
    Files.deleteIfExists(ours(name));
  }

  /** A file of a new name, which goes when it is closed or this command ends. */
  GuestFile place(String extension, byte[] content) throws IOException {
    for (String name : Objects.requireNonNullElse(ours("").toFile().list(), new String[0])) {
      // A command that was killed could not remove its own.
      if (name.startsWith(FILE_PREFIX)
          && age(name).orElse(Duration.ZERO).compareTo(LONGEST_USE) > 0) {
        boolean unused = ours(name).toFile().delete();
      }
    }
    String name = FILE_PREFIX + uniqueName() + extension;
    GuestFile file = new GuestFile(theirs(name), () -> delete(name));
    try {
      create(name, content);
      return file;
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Connects to a socket of that process's user. */
  SocketChannel connect(String name) throws IOException {
    Path socket = ours(name);
    if (Files.isSymbolicLink(socket)
        || !Files.getAttribute(socket, "unix:uid", NOFOLLOW_LINKS).equals(process.uid())) {
      throw new IOException(theirs(name) + " does not belong to the JVM's user");
    }
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      asGuest(() -> channel.connect(UnixDomainSocketAddress.of(socket)));
      return channel;
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    Libc.close(descriptor);
  }

  static String uniqueName() {
    return ProcessHandle.current().pid() + "-" + Long.toUnsignedString(System.nanoTime());
  }

  private <T> T asGuest(Step<T> step) throws IOException {
    LinuxProcess self = LinuxProcess.self();
    int uid = self.uid();
    int gid = self.gid();
    if (uid == process.uid() && gid == process.gid()) {
      return step.run();
    }
    if (uid != 0) {
      throw new IOException(
          ("it runs with the group " + process.gid() + " and this command with " + gid)
              + "; run the command as root, or with that group, as sg does");
    }
    Libc.setEffectiveGroup(process.gid());
    try {
      Libc.setEffectiveUser(process.uid());
      return step.run();
    } finally {
      Libc.setEffectiveUser(uid);
      Libc.setEffectiveGroup(gid);
    }
  }

  private static Path pathOf(int descriptor) {
    return Path.of("/proc/self/fd/" + descriptor);
  }

  private static boolean isOpenAs(Path name, int descriptor) throws IOException {
    return Objects.equals(
        Files.readAttributes(name, BasicFileAttributes.class, NOFOLLOW_LINKS).fileKey(),
        Files.readAttributes(pathOf(descriptor), BasicFileAttributes.class).fileKey());
  }
}
