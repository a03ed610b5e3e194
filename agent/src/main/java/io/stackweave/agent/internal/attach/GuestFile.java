package io.stackweave.agent.internal.attach;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.stackweave.internal.output.WholeFiles;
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
 * A file that the command puts in a JVM's {@code /tmp} for that JVM to read. The command may run as
 * root, and that JVM's user may swap any name there for a link. So each name is used once, without
 * following links, and all else goes through descriptors.
 */
final class GuestFile implements AutoCloseable {
  private final SecureDirectoryStream<Path> tmp;
  private final Path name;

  private GuestFile(SecureDirectoryStream<Path> tmp, String extension) {
    name = Path.of("stackweave-agent-" + UUID.randomUUID() + extension);
    this.tmp = tmp;
  }

  /** The root is that JVM's, as this process sees it. */
  static GuestFile into(Path root, String extension, WholeFiles.Content content)
      throws IOException {
    GuestFile guest = new GuestFile(openTmp(root), extension);
    try (SeekableByteChannel file =
        guest.tmp.newByteChannel(guest.name, Set.of(CREATE_NEW, WRITE))) {
      content.writeTo(Channels.newOutputStream(file));
      Files.setPosixFilePermissions(
          guest.descriptor(), PosixFilePermissions.fromString("rw-r--r--"));
      return guest;
    } catch (IOException e) {
      guest.close();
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
