package io.stackweave.agent.internal.attach;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;

/**
 * A copy of the agent's jar in the {@code /tmp} of a JVM that cannot read the original. The command
 * may run as root, and that JVM's user may swap any name there for a link. So each name is used
 * once, without following links, and all else goes through descriptors.
 */
final class JarCopy implements AutoCloseable {
  private final SecureDirectoryStream<Path> tmp;
  private final Path name = Path.of("stackweave-agent-" + UUID.randomUUID() + ".jar");

  private JarCopy(SecureDirectoryStream<Path> tmp) {
    this.tmp = tmp;
  }

  /** The root is that JVM's, as this process sees it. */
  static JarCopy into(Path root, Path jar) throws IOException {
    JarCopy copy = new JarCopy(openTmp(root));
    try (SeekableByteChannel file = copy.tmp.newByteChannel(copy.name, Set.of(CREATE_NEW, WRITE))) {
      Files.copy(jar, Channels.newOutputStream(file));
      Files.setPosixFilePermissions(
          copy.descriptor(), PosixFilePermissions.fromString("rw-r--r--"));
      return copy;
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  /** As that JVM knows it. */
  String path() {
    return "/tmp/" + name;
  }

  @Override
  public void close() throws IOException {
    try (tmp) {
      tmp.deleteFile(name);
    } catch (NoSuchFileException alreadyGone) {
      // That is what was wanted.
    }
  }

  /** In a container, a /tmp that is a link would lead into this process's own file system. */
  private static SecureDirectoryStream<Path> openTmp(Path root) throws IOException {
    try (DirectoryStream<Path> opened = Files.newDirectoryStream(root)) {
      if (!(opened instanceof SecureDirectoryStream<Path> folder)) {
        throw new IOException("this Java cannot open files without following links");
      }
      return Files.isSameFile(root, Path.of("/"))
          ? folder.newDirectoryStream(Path.of("tmp"))
          : folder.newDirectoryStream(Path.of("tmp"), NOFOLLOW_LINKS);
    }
  }

  /**
   * Java has no fchmod, but the link in {@code /proc} leads to the open file, whatever its name.
   */
  private Path descriptor() throws IOException {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        try {
          if (Files.readSymbolicLink(descriptor).endsWith(name)) {
            return descriptor;
          }
        } catch (NoSuchFileException closedMeanwhile) {
          // Then it is another.
        }
      }
    }
    throw new IOException(path() + " was moved while it was being written");
  }
}
