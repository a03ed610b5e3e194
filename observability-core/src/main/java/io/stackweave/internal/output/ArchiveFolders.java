package io.stackweave.internal.output;

import static io.stackweave.internal.output.otf2.ArchiveFiles.ANCHOR;
import static io.stackweave.internal.output.otf2.ArchiveFiles.DEFINITIONS;
import static io.stackweave.internal.output.otf2.ArchiveWriter.TRACES;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.stackweave.internal.output.WholeFiles.Draft;
import io.stackweave.internal.output.otf2.ArchiveFiles;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Puts the several files of an OTF2 archive in place, so that an anchor means a whole archive. */
final class ArchiveFolders {
  private ArchiveFolders() {}

  /** Writes the archive in a new folder of its own, and returns its anchor. */
  static Path create(Path directory, String base, ArchiveWriter archive) throws IOException {
    return WholeFiles.createNew(directory, base, "", folder -> archive.writeFiles(folder, TRACES))
        .resolve(TRACES + ANCHOR);
  }

  /** Writes the archive around this anchor, in place of an earlier archive but of nothing else. */
  static void replace(Path anchor, ArchiveWriter archive) throws IOException {
    String base = ArchiveFiles.baseName(anchor.getFileName().toString());
    if (List.of("", ".", "..").contains(base)) {
      throw new IOException("Cannot write " + anchor + ": put a name before " + ANCHOR);
    }
    Path definitions = anchor.resolveSibling(base + DEFINITIONS);
    Path folder = anchor.resolveSibling(base);
    try (Draft draft = Draft.beside(anchor)) {
      checkReplaceable(anchor, definitions, folder);
      archive.writeFiles(draft.path("new"), TRACES);
      WholeFiles.keepAccess(folder, draft.path("new").resolve(TRACES));
      WholeFiles.keepAccess(definitions, draft.path("new").resolve(TRACES + DEFINITIONS));
      WholeFiles.keepAccess(anchor, draft.path("new").resolve(TRACES + ANCHOR));
      Files.deleteIfExists(anchor);
      if (Files.exists(folder)) {
        Files.move(folder, draft.path("old"), ATOMIC_MOVE);
      }
      Files.move(draft.path("new").resolve(TRACES), folder, ATOMIC_MOVE);
      Files.move(draft.path("new").resolve(TRACES + DEFINITIONS), definitions, ATOMIC_MOVE);
      Files.move(draft.path("new").resolve(TRACES + ANCHOR), anchor, ATOMIC_MOVE);
    } catch (IOException e) {
      throw WholeFiles.explained(anchor, e);
    }
  }

  private static void checkReplaceable(Path anchor, Path definitions, Path folder)
      throws IOException {
    boolean earlierArchive = Files.isRegularFile(anchor);
    if (Files.exists(anchor) && !earlierArchive) {
      throw inTheWay(anchor);
    }
    if (Files.exists(definitions) && !(earlierArchive && Files.isRegularFile(definitions))) {
      throw inTheWay(definitions);
    }
    if (Files.exists(folder, NOFOLLOW_LINKS) && !(earlierArchive && onlyLocations(folder))) {
      throw inTheWay(folder);
    }
  }

  private static boolean onlyLocations(Path folder) throws IOException {
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      return false;
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.allMatch(file -> file.getFileName().toString().matches("\\d+\\.(evt|def)"));
    }
  }

  private static IOException inTheWay(Path path) {
    return new IOException(
        "the archive needs the name " + path + ", which is taken; choose another name");
  }
}
