package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.FileBytes;
import io.stackweave.internal.symbols.bytes.PartCache;
import io.stackweave.internal.symbols.bytes.ZipDirectory;
import io.stackweave.internal.symbols.elf.ElfFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Looks for a library in the program's jars, nested ones too. Each jar is listed once, and an entry
 * is inflated only if its ELF header is the one sought.
 */
final class JarSearch {
  static final int ELF_HEADER_SIZE = 64;

  private static final Pattern LIBRARY = Pattern.compile("\\.so[.\\d]*$");
  private static final int DEEPEST_NESTING = 2;

  private record Fingerprints(Set<Integer> all) implements PartCache.Part {
    @Override
    public long heapBytes() {
      return 64L + 64L * all.size();
    }
  }

  private interface Visitor {
    Optional<Located> visit(ZipDirectory.Entry library, String where);
  }

  private final PartCache listings;
  private final long owner;
  private final Function<String, Path> locator;
  private final Path descriptors;

  JarSearch(PartCache listings, Function<String, Path> locator, Path descriptors) {
    this.locator = locator;
    this.descriptors = descriptors;
    this.listings = listings;
    this.owner = listings.newOwner();
  }

  static int fingerprint(Bytes elf) {
    return Arrays.hashCode(elf.slice(0, ELF_HEADER_SIZE).toArray(ELF_HEADER_SIZE));
  }

  Optional<Located> find(Predicate<Integer> likely, Predicate<ElfFile> right, Resources resources) {
    Visitor compare =
        (entry, where) -> {
          if (!likely.test(fingerprint(entry.head()))) {
            return Optional.empty();
          }
          // Only the right candidate is charged to the module.
          Allowance heap = resources.heap.onTrial();
          ElfFile elf = new ElfFile(entry.open(resources.pages, heap));
          if (!right.test(elf)) {
            return Optional.empty();
          }
          resources.heap.spend(heap.spent());
          return Optional.of(new Located(elf, where));
        };
    for (String jar : jars()) {
      try {
        if (fingerprints(jar, resources).stream().anyMatch(likely)) {
          Optional<Located> found =
              resources.open(Path.of(jar), file -> walk(file, jar, 0, compare, resources));
          if (found.isPresent()) {
            return found;
          }
        }
      } catch (BadFileException | IllegalArgumentException ignored) {
        // A class path may name anything, and that is no problem of this module's.
      }
    }
    return Optional.empty();
  }

  private Set<Integer> fingerprints(String jar, Resources resources) {
    File file = new File(jar);
    long version = (long) jar.hashCode() << 32 ^ (file.lastModified() * 31 + file.length());
    return listings.get(owner, version, Fingerprints.class, () -> list(jar, resources)).all();
  }

  private static Fingerprints list(String jar, Resources resources) {
    Set<Integer> all = new HashSet<>();
    Visitor note =
        (entry, where) -> {
          all.add(fingerprint(entry.head()));
          return Optional.empty();
        };
    try (FileBytes file = FileBytes.open(Path.of(jar))) {
      walk(file, jar, 0, note, resources);
    }
    return new Fingerprints(all);
  }

  private static Optional<Located> walk(
      Bytes archive, String where, int nesting, Visitor visitor, Resources resources) {
    for (ZipDirectory.Entry entry : ZipDirectory.resources(archive, JarSearch::isWorthOpening)) {
      String inner = where + "!/" + entry.name();
      try {
        Optional<Located> found = Optional.empty();
        if (!isArchive(entry.name())) {
          found = visitor.visit(entry, inner);
        } else if (nesting < DEEPEST_NESTING) {
          Allowance heap = resources.heap.onTrial();
          found = walk(entry.open(resources.pages, heap), inner, nesting + 1, visitor, resources);
          resources.heap.spend(found.isPresent() ? heap.spent() : 0);
        }
        if (found.isPresent()) {
          return found;
        }
      } catch (BadFileException ignored) {
        // Jars carry libraries for other machines too.
      }
    }
    return Optional.empty();
  }

  /** Class loaders keep their jars open, so the process's descriptors reveal those of all. */
  private List<String> jars() {
    Set<String> jars = new LinkedHashSet<>();
    // A command's own jar has the probe that it has loaded into the other process.
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      if (isArchive(entry)) {
        jars.add(new File(entry).getAbsolutePath());
      }
    }
    for (File link : Objects.requireNonNullElse(descriptors.toFile().listFiles(), new File[0])) {
      try {
        String target = Files.readSymbolicLink(link.toPath()).toString();
        if (isArchive(target)) {
          jars.add(locator.apply(target).toString());
        }
      } catch (IOException ignored) {
        // It was closed meanwhile.
      }
    }
    // Every wall profile has our own two libraries, so an application's jars are not listed for
    // them.
    List<String> oursFirst = new ArrayList<>(jars.size());
    for (String jar : jars) {
      String name = new File(jar).getName();
      boolean ours = name.startsWith("jna-") || name.startsWith("stackweave-");
      oursFirst.add(ours ? 0 : oursFirst.size(), jar);
    }
    return oursFirst;
  }

  private static boolean isWorthOpening(String name) {
    return isArchive(name) || (name.contains(".so") && LIBRARY.matcher(name).find());
  }

  private static boolean isArchive(String name) {
    return name.endsWith(".jar") || name.endsWith(".war");
  }
}
