package io.stackweave.internal.outside.core;

import io.stackweave.internal.outside.core.CoreNotes.FileRange;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import io.stackweave.walker.ProcessMemory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The pages that a core leaves out because a file has them. A file is used only if it is shown to
 * be the one that was mapped, so a core cannot have us read any other. Thread-safe.
 */
final class MappedFiles implements ProcessMemory, AutoCloseable {
  /** A core keeps a library's first page, which has its build id and the sizes of its parts. */
  private static final int FIRST_PAGE = 4096;

  private static final int CLASS_ARCHIVE_MAGIC = 0xa2ab0bf0, DYNAMIC_ARCHIVE_MAGIC = 0xa8ab0bf0;
  private static final String BUILD_MARK = "Server VM (";

  private final CoreMemory core;
  private final @Nullable Path root;
  private final NavigableMap<Long, FileRange> ranges = new TreeMap<>();
  private final Map<String, Long> headers = new HashMap<>();
  private final Map<String, Optional<Found>> found = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();

  private String vmBuild = "";

  private record Found(Path path, FileBytes bytes) {}

  MappedFiles(CoreMemory core, List<FileRange> files, @Nullable Path root) {
    this.core = core;
    this.root = root;
    for (FileRange range : files) {
      ranges.put(range.start(), range);
      if (range.offset() == 0 && core.bytesFrom(range.start()) >= FIRST_PAGE) {
        headers.putIfAbsent(range.path(), range.start());
      }
    }
  }

  @Override
  public boolean read(long address, byte[] into, int offset, int length) {
    Map.Entry<Long, FileRange> below = ranges.floorEntry(address);
    if (below == null || address + length > below.getValue().end()) {
      return false;
    }
    FileRange range = below.getValue();
    FileBytes file = find(range.path()).map(Found::bytes).orElse(null);
    long position = range.offset() + address - range.start();
    if (file == null || position >= file.size()) {
      return false;
    }
    // A mapping shows zeros from the file's end to that of its page.
    int held = (int) Math.min(length, file.size() - position);
    Arrays.fill(into, offset + held, offset + length, (byte) 0);
    try {
      file.read(position, into, offset, held);
      return true;
    } catch (BadFileException changedMeanwhile) {
      return false;
    }
  }

  /** The file that was mapped under a path, if we have it. */
  Optional<Path> locate(String path) {
    return find(path).map(Found::path);
  }

  /** Says how the VM describes its own build, which is how its class archives are known. */
  synchronized void expectVm(String build) {
    vmBuild = build;
  }

  synchronized List<String> notes() {
    return List.copyOf(notes);
  }

  @Override
  public synchronized void close() {
    found.values().forEach(file -> file.ifPresent(open -> open.bytes().close()));
  }

  private synchronized Optional<Found> find(String path) {
    return found.computeIfAbsent(path, this::search);
  }

  private Optional<Found> search(String path) {
    Long header = headers.get(path);
    boolean isArchive = path.endsWith(".jsa");
    if (header == null && !isArchive) {
      return Optional.empty();
    }
    String problem = "is missing";
    for (Path candidate : candidates(path)) {
      FileBytes file = null;
      try {
        file = FileBytes.open(candidate);
        byte[] first = file.slice(0, Math.min(FIRST_PAGE, file.size())).toArray(FIRST_PAGE);
        if (header != null ? startsWith(header, first) : isArchiveOfThisVm(first)) {
          return Optional.of(new Found(candidate, file));
        }
        problem = "is another build here, and is not used";
      } catch (BadFileException absent) {
        // The next place may have it.
      }
      if (file != null) {
        file.close();
      }
    }
    notes.add(
        (path + " " + problem + (header == null ? "" : buildIdAt(header)))
            + ", so frames may lack their names or callers. Copy it from where the JVM ran into a"
            + " folder, and name that folder with --root.");
    return Optional.empty();
  }

  /** Under the root by its whole path, then by its name alone, then on this machine. */
  private List<Path> candidates(String path) {
    List<Path> candidates = new ArrayList<>();
    try {
      Path own = Path.of("/", path).normalize();
      if (root != null && own.getFileName() != null) {
        candidates.add(Path.of(root.toString(), own.toString()));
        candidates.add(root.resolve(own.getFileName()));
      }
      candidates.add(own);
    } catch (InvalidPathException notAPathHere) {
      // It counts as missing.
    }
    return candidates;
  }

  private boolean startsWith(long header, byte[] first) {
    byte[] mapped = new byte[first.length];
    return first.length > 0
        && core.read(header, mapped, 0, mapped.length)
        && Arrays.equals(mapped, first);
  }

  /** A CDS archive has no build id, but names the very build of the VM that it is for. */
  private boolean isArchiveOfThisVm(byte[] first) {
    int magic = first.length < 4 ? 0 : ByteBuffer.wrap(first).getInt();
    String header = new String(first, StandardCharsets.ISO_8859_1);
    int mark = header.indexOf(BUILD_MARK);
    int end = header.indexOf('\0', mark);
    return (magic == CLASS_ARCHIVE_MAGIC || magic == DYNAMIC_ARCHIVE_MAGIC)
        && mark >= 0
        && end > mark
        && vmBuild.contains(header.substring(mark, end));
  }

  private String buildIdAt(long header) {
    try {
      String id = Image.read(new Memory(core), header).buildId();
      return id.isEmpty() ? "" : " (the core needs build id " + id + ")";
    } catch (Unreadable noLibrary) {
      return "";
    }
  }
}
