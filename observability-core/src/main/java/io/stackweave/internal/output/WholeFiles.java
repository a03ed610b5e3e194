package io.stackweave.internal.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Makes files and folders that appear whole or not at all. Each is written inside a hidden draft
 * folder beside its place, and then renamed.
 */
public final class WholeFiles {
  /** Writes a file's bytes. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** Makes a file or folder at a path where there is none. */
  interface Maker {
    void make(Path path) throws IOException;
  }

  private WholeFiles() {}

  /** Writes {@code base.extension}, or {@code base-2.extension} and so on if that is taken. */
  public static Path create(Path directory, String base, String extension, Content content)
      throws IOException {
    return createNew(directory, base, "." + extension, path -> write(path, content));
  }

  /** Writes a file in place of any that is there. A device or a pipe is written to, and stays. */
  public static void replace(Path file, Content content) throws IOException {
    try {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        write(file, content);
        return;
      }
      Path target = Files.exists(file) ? file.toRealPath() : file;
      try (Draft draft = Draft.beside(target)) {
        write(draft.path("file"), content);
        keepAccess(target, draft.path("file"));
        Files.move(draft.path("file"), target, ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw explained(file, e);
    }
  }

  static Path createNew(Path directory, String base, String suffix, Maker maker)
      throws IOException {
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      for (int attempt = 1; ; attempt++) {
        String name = base + (attempt == 1 ? "" : "-" + attempt) + suffix;
        Path target = directory.resolve(name);
        Draft reserved;
        try {
          // Whoever holds the draft's name holds the final one too, across processes.
          reserved = new Draft(directory.resolve("." + name + ".part"));
        } catch (FileAlreadyExistsException taken) {
          continue;
        }
        try (Draft draft = reserved) {
          if (!Files.exists(target, NOFOLLOW_LINKS)) {
            maker.make(draft.path("file"));
            return Files.move(draft.path("file"), target, ATOMIC_MOVE);
          }
        }
      }
    } catch (IOException e) {
      throw explained(directory.resolve(base + suffix), e);
    }
  }

  /** Gives a draft the mode and, where this user may, the group and owner of what it replaces. */
  static void keepAccess(Path earlier, Path draft) throws IOException {
    PosixFileAttributeView view =
        Files.getFileAttributeView(draft, PosixFileAttributeView.class, NOFOLLOW_LINKS);
    if (view == null || !Files.exists(earlier)) {
      return;
    }
    PosixFileAttributes wanted = Files.readAttributes(earlier, PosixFileAttributes.class);
    if (!view.readAttributes().permissions().equals(wanted.permissions())) {
      view.setPermissions(wanted.permissions());
    }
    try {
      view.setGroup(wanted.group());
      view.setOwner(wanted.owner());
    } catch (FileSystemException onlyRootMay) {
      // It then belongs to whoever wrote it.
    }
  }

  static void write(Path file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      content.writeTo(out);
    }
  }

  /** For the commonest faults, the JDK's message is a path and nothing else. */
  static IOException explained(Path target, IOException fault) {
    String cause = fault.getMessage();
    if (fault instanceof AccessDeniedException) {
      cause = "permission denied; choose a folder that this user can write to";
    } else if (fault instanceof NoSuchFileException) {
      cause = "its folder does not exist; create it first";
    } else if (fault instanceof FileAlreadyExistsException) {
      cause = fault.getMessage() + " is not a folder; choose another place";
    }
    return new IOException("Cannot write " + target + ": " + cause, fault);
  }

  /** A hidden folder that goes, with whatever is left in it, when it is closed. */
  static final class Draft implements AutoCloseable {
    private final Path folder;

    private Draft(Path folder) throws IOException {
      // Private, since what is in it gets its final mode only once it is written.
      this.folder =
          folder.getFileSystem().supportedFileAttributeViews().contains("posix")
              ? Files.createDirectory(
                  folder,
                  PosixFilePermissions.asFileAttribute(
                      PosixFilePermissions.fromString("rwx------")))
              : Files.createDirectory(folder);
    }

    static Draft beside(Path target) throws IOException {
      return new Draft(target.resolveSibling(".stackweave-" + UUID.randomUUID() + ".part"));
    }

    Path path(String name) {
      return folder.resolve(name);
    }

    @Override
    public void close() throws IOException {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
