package io.stackweave.internal.symbols.nativecode;

import io.stackweave.Settings;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.Cursor;
import io.stackweave.internal.symbols.debuginfod.ClientCache;
import io.stackweave.internal.symbols.debuginfod.Debuginfod;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Finds separate debug files and dwz supplements where gdb would, and checks that they fit. */
final class DebugFiles {
  private static final String SYSTEM_ROOT = "/usr/lib/debug";
  private static final long LARGEST_TO_PROVE = 16 << 20;

  /** A reference to a supplement, or with no path, a supplement's own mark. */
  private record Link(String path, String id) {}

  private final List<Path> roots;
  private final @Nullable ClientCache cache;
  private final @Nullable Debuginfod servers;

  /** With no servers, as in an application, it only reads what others have fetched. */
  DebugFiles(Settings settings, Map<String, String> environment, @Nullable Debuginfod servers) {
    this.servers = servers;
    // A path that is set replaces every default.
    boolean cached =
        settings.text("symbols.path").isEmpty()
            || !environment.getOrDefault(Debuginfod.URLS, "").isBlank();
    cache = cached ? ClientCache.of(environment) : null;
    roots =
        Pattern.compile("[:,\\r\\n]")
            .splitAsStream(settings.text("symbols.path").orElse(SYSTEM_ROOT))
            .map(String::strip)
            .filter(root -> !root.isEmpty())
            .map(Path::of)
            .toList();
  }

  static void requireBuildId(String found, String expected) {
    if (!found.equals(expected)) {
      throw new BadFileException(
          "refused: its build id is "
              + (found.isEmpty() ? "missing" : found)
              + ", not "
              + expected);
    }
  }

  Optional<Located> byBuildId(String id, Resources resources) {
    return first(buildIdPaths(id), resources, elf -> requireBuildId(elf.buildId(), id));
  }

  /** From debuginfod's cache, and failing that from its servers. */
  Optional<Located> byDebuginfod(String id, String library, Resources resources) {
    return byDebuginfod(id, library, resources, elf -> requireBuildId(elf.buildId(), id));
  }

  private Optional<Located> byDebuginfod(
      String id, String library, Resources resources, Consumer<ElfFile> check) {
    if (cache == null || id.length() < 4) {
      return Optional.empty();
    }
    Path file = cache.fileOf(id);
    Optional<Located> found =
        file.toFile().length() == 0 ? Optional.empty() : first(List.of(file), resources, check);
    return found.isEmpty() && servers != null && servers.fetch(id, library, check)
        ? first(List.of(file), resources, check)
        : found;
  }

  boolean inCommand() {
    return servers != null;
  }

  List<String> notes() {
    return servers == null ? List.of() : servers.notes();
  }

  Optional<Located> byDebugLink(LoadedModule module, ElfFile original, Resources resources) {
    Bytes link = debugLink(original);
    Path path = Path.of(module.path());
    if (link == null || !path.isAbsolute()) {
      return Optional.empty();
    }
    String name = link.at(0).string();
    Path beside = path.resolveSibling(name);
    List<Path> candidates = new ArrayList<>(List.of(beside, path.resolveSibling(".debug/" + name)));
    for (Path root : roots) {
      candidates.add(Path.of(root.toString(), beside.toString()));
      candidates.add(root.resolve(name));
    }
    candidates.remove(path);
    return first(
        candidates,
        resources,
        elf -> {
          if (!module.buildId().isEmpty()) {
            requireBuildId(elf.buildId(), module.buildId());
          } else if (!hasChecksum(elf, link)) {
            throw new BadFileException("refused: its checksum is not the one in .gnu_debuglink");
          }
        });
  }

  /**
   * Whether a debug file is, byte for byte, the one that its original was linked to. That takes a
   * twentieth of the time of inflating it to check its sections. A large one is not tried, since it
   * is inflated whole in any case.
   */
  static boolean isIntact(ElfFile debugFile, ElfFile original) {
    Bytes link = debugLink(original);
    return link != null
        && link.size() >= 4
        && debugFile.bytes().size() <= LARGEST_TO_PROVE
        && hasChecksum(debugFile, link);
  }

  private static @Nullable Bytes debugLink(ElfFile original) {
    return original.section(".gnu_debuglink").map(original::contents).orElse(null);
  }

  private static boolean hasChecksum(ElfFile file, Bytes link) {
    return crc(file.bytes()) == link.at(link.size() - 4).u32();
  }

  /** Empty if the file needs none. Without the one it needs, its DWARF is of no use. */
  Optional<Located> supplementOf(Located file, Resources resources) {
    Link link = link(file.elf()).orElse(null);
    if (link == null) {
      return Optional.empty();
    }
    List<Path> candidates = new ArrayList<>(buildIdPaths(link.id()));
    if (link.path().startsWith(SYSTEM_ROOT + "/")) {
      roots.forEach(
          root -> candidates.add(root.resolve(link.path().substring(SYSTEM_ROOT.length() + 1))));
    }
    candidates.add(realPath(file.where()).resolveSibling(link.path()));
    Consumer<ElfFile> check =
        elf -> requireBuildId(link(elf).map(Link::id).orElseGet(elf::buildId), link.id());
    Optional<Located> found =
        first(candidates, resources, check)
            .or(() -> byDebuginfod(link.id(), link.path(), resources, check));
    if (found.isEmpty()) {
      throw new BadFileException(
          "its supplement " + link.path() + " is missing; install it, or set symbols.path");
    }
    return found;
  }

  private static Optional<Link> link(ElfFile elf) {
    Bytes gnu = elf.section(".gnu_debugaltlink").map(elf::contents).orElse(null);
    if (gnu != null) {
      Cursor in = gnu.at(0);
      return Optional.of(new Link(in.string(), hex(gnu.from(in.position()))));
    }
    return elf.section(".debug_sup")
        .map(elf::contents)
        .map(
            standard -> {
              Cursor in = standard.at(3);
              String path = in.string();
              long length = in.uleb();
              return new Link(path, hex(standard.slice(in.position(), length)));
            });
  }

  private List<Path> buildIdPaths(String id) {
    if (id.length() < 4) {
      return List.of();
    }
    String name = ".build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug";
    return roots.stream().map(root -> root.resolve(name)).toList();
  }

  private static Optional<Located> first(
      List<Path> candidates, Resources resources, Consumer<ElfFile> check) {
    for (Path path : candidates) {
      if (!Files.exists(path)) {
        continue;
      }
      Optional<Located> found =
          resources.attempt(
              path,
              () ->
                  resources.open(
                      path,
                      file -> {
                        ElfFile elf = new ElfFile(file);
                        check.accept(elf);
                        return Optional.of(new Located(elf, path.toString()));
                      }));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** A relative link starts from the file itself, not from its alias under {@code .build-id}. */
  private static Path realPath(String where) {
    try {
      return Path.of(where).toRealPath();
    } catch (IOException insideAJar) {
      return Path.of(where);
    }
  }

  private static String hex(Bytes id) {
    return HexFormat.of().formatHex(id.toArray(256));
  }

  private static long crc(Bytes file) {
    CRC32 crc = new CRC32();
    byte[] chunk = new byte[64 << 10];
    for (long at = 0; at < file.size(); at += chunk.length) {
      int length = (int) Math.min(chunk.length, file.size() - at);
      file.read(at, chunk, 0, length);
      crc.update(chunk, 0, length);
    }
    return crc.getValue();
  }
}
