package io.stackweave.internal.output.otf2;

import io.stackweave.otf2.Otf2FormatException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Finds an archive's files, in a folder or in a zip. */
public final class ArchiveFiles implements Closeable {
  public static final String ANCHOR = ".otf2";
  public static final String DEFINITIONS = ".def";
  static final String EVENTS = ".evt";
  private static final byte[] ZIP_MAGIC = {'P', 'K'};

  /** The zip, or the anchor file. */
  private final Path path;

  private final @Nullable ZipFile zip;
  private final String anchorName;
  private final Anchor anchor;

  private ArchiveFiles(Path path, @Nullable ZipFile zip, String anchorName) throws IOException {
    this.path = path;
    this.zip = zip;
    this.anchorName = anchorName;
    try (ChunkReader in = reader(anchorName, Otf2.MIN_CHUNK)) {
      anchor = Anchor.read(in);
    }
  }

  /** Opens an anchor file, a folder that holds one, or a zip that does. */
  public static ArchiveFiles open(Path path) throws IOException {
    try {
      if (Files.isDirectory(path)) {
        try (Stream<Path> files = Files.list(path)) {
          String name = onlyAnchor(path, files.map(file -> file.getFileName().toString()));
          return new ArchiveFiles(path.resolve(name), null, name);
        }
      }
      return isZip(path)
          ? openZip(path)
          : new ArchiveFiles(path, null, path.getFileName().toString());
    } catch (NoSuchFileException e) {
      throw new NoSuchFileException(e.getFile(), null, "there is no such file or folder");
    } catch (AccessDeniedException e) {
      throw new AccessDeniedException(e.getFile(), null, "this user may not read it");
    }
  }

  public static boolean isAnchorName(String name) {
    return name.toLowerCase(Locale.ROOT).endsWith(ANCHOR);
  }

  /** What the names of an archive's other files start with. */
  public static String baseName(String anchorName) {
    return anchorName.substring(
        0, anchorName.length() - (isAnchorName(anchorName) ? ANCHOR.length() : 0));
  }

  public Anchor anchor() {
    return anchor;
  }

  public DefinitionDecoder definitions() throws IOException {
    return new DefinitionDecoder(
        reader(baseName(anchorName) + DEFINITIONS, anchor.definitionChunkBytes()),
        anchor.definitions());
  }

  ChunkReader events(int location) throws IOException {
    return reader(baseName(anchorName) + "/" + location + EVENTS, anchor.eventChunkBytes());
  }

  /** A fault in what the anchor file says as a whole. */
  Otf2FormatException fault(String cause) {
    return new Otf2FormatException(shown(anchorName), 0, cause);
  }

  @Override
  public void close() throws IOException {
    if (zip != null) {
      zip.close();
    }
  }

  private ChunkReader reader(String name, int chunkBytes) throws IOException {
    if (zip == null && Files.isRegularFile(path.resolveSibling(name))) {
      return new ChunkReader(
          shown(name), Files.newInputStream(path.resolveSibling(name)), chunkBytes);
    }
    ZipEntry entry = zip == null ? null : zip.getEntry(name);
    if (zip == null || entry == null) {
      throw new Otf2FormatException(
          shown(name),
          0,
          "the file is missing; an archive is its .otf2 file, its .def file and its folder");
    }
    try {
      return new ChunkReader(shown(name), zip.getInputStream(entry), chunkBytes);
    } catch (ZipException e) {
      throw damagedZip(path, e);
    }
  }

  private String shown(String name) {
    return zip == null ? path.resolveSibling(name).toString() : path + "!/" + name;
  }

  /** Goes by content, since a download is often saved under the format's name. */
  private static boolean isZip(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(ZIP_MAGIC.length), ZIP_MAGIC);
    }
  }

  private static ArchiveFiles openZip(Path path) throws IOException {
    ZipFile zip;
    try {
      zip = new ZipFile(path.toFile());
    } catch (IOException e) {
      throw damagedZip(path, e);
    }
    try {
      return new ArchiveFiles(path, zip, onlyAnchor(path, zip.stream().map(ZipEntry::getName)));
    } catch (IllegalArgumentException badEntryName) {
      zip.close();
      throw damagedZip(path, badEntryName);
    } catch (IOException e) {
      zip.close();
      throw e;
    }
  }

  private static Otf2FormatException damagedZip(Path path, Exception cause) throws IOException {
    return new Otf2FormatException(
        path.toString(),
        Files.size(path),
        "the zip is damaged or cut short (" + cause.getMessage() + "); download it again");
  }

  /**
   * macOS keeps a file's attributes in a twin named {@code ._name}, in zips and on foreign disks.
   */
  private static boolean isMacMetadata(String name) {
    return name.startsWith("._", name.lastIndexOf('/') + 1);
  }

  private static String onlyAnchor(Path container, Stream<String> names) throws IOException {
    List<String> anchors =
        names
            .filter(ArchiveFiles::isAnchorName)
            .filter(name -> !isMacMetadata(name))
            .limit(5)
            .sorted()
            .toList();
    if (anchors.size() != 1) {
      throw new Otf2FormatException(
          container.toString(),
          0,
          anchors.isEmpty()
              ? "it holds no OTF2 anchor file, whose name would end in .otf2"
              : "it holds several archives, such as " + anchors + "; name one's .otf2 file");
    }
    return anchors.get(0);
  }
}
