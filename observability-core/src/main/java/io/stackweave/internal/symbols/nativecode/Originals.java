package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.process.LoadedModule;
import io.stackweave.internal.symbols.bytes.Allowance;
import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.bytes.ZipDirectory;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.elf.ElfImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the file that a module was loaded from: at its path, or in one of the program's jars. */
final class Originals {
  private static final Pattern LIBRARY = Pattern.compile("\\.so[.\\d]*$");
  private static final Pattern PATH_SEPARATOR = Pattern.compile(File.pathSeparator);
  private static final int DEEPEST_NESTING = 2;

  private final LoadedModule module;
  private final Resources resources;
  private final FileTime watchedSince;

  /** The time is one before the module was seen in a stack. */
  Originals(LoadedModule module, Resources resources, FileTime watchedSince) {
    this.module = module;
    this.resources = resources;
    this.watchedSince = watchedSince;
  }

  Optional<Located> atPath() {
    Path path = Path.of(module.path());
    if (!path.isAbsolute() || !Files.exists(path)) {
      return Optional.empty();
    }
    return resources.open(
        path,
        file -> {
          ElfFile elf = new ElfFile(file);
          if (!module.buildId().isEmpty()) {
            DebugFiles.requireBuildId(elf.buildId(), module.buildId());
          } else if (!hasSameCode(file, path)) {
            throw new BadFileException("refused: it is not the file that was loaded");
          }
          return Optional.of(new Located(elf, module.path()));
        });
  }

  Optional<Located> inJars() {
    for (String jar : jars()) {
      try {
        Optional<Located> found = resources.open(Path.of(jar), file -> search(file, jar, 0));
        if (found.isPresent()) {
          return found;
        }
      } catch (BadFileException | IllegalArgumentException ignored) {
        // A class path may name anything, and that is no problem of this module's.
      }
    }
    return Optional.empty();
  }

  private boolean hasSameCode(Bytes file, Path path) {
    try {
      return new ElfImage(module).wasLoadedFrom(file);
    } catch (BadFileException unloaded) {
      // Inodes are reused and files overwritten, but both move the time of the last change.
      try {
        Map<String, Object> stat = Files.readAttributes(path, "unix:ino,ctime");
        return Objects.equals(stat.get("ino"), module.inode())
            && stat.get("ctime") instanceof FileTime changed
            && changed.compareTo(watchedSince) < 0;
      } catch (IOException e) {
        throw new BadFileException(e);
      }
    }
  }

  private Optional<Located> search(Bytes archive, String where, int nesting) {
    for (ZipDirectory.Entry entry : ZipDirectory.list(archive, Originals::isWorthOpening)) {
      String inner = where + "!/" + entry.name();
      try {
        // Most candidates are dropped, so only the right one is charged to the module.
        Allowance trial = new Allowance(resources.heap.left());
        Bytes bytes = entry.open(resources.pages, trial);
        Optional<Located> found = Optional.empty();
        if (!isArchive(entry.name())) {
          found = Optional.of(new Located(new ElfFile(bytes), inner)).filter(this::isOriginal);
        } else if (nesting < DEEPEST_NESTING) {
          found = search(bytes, inner, nesting + 1);
        }
        if (found.isPresent()) {
          resources.heap.spend(trial.spent());
          return found;
        }
      } catch (BadFileException ignored) {
        // Jars carry libraries for other machines too.
      }
    }
    return Optional.empty();
  }

  private boolean isOriginal(Located candidate) {
    return module.buildId().isEmpty()
        ? new ElfImage(module).wasLoadedFrom(candidate.elf().bytes())
        : module.buildId().equals(candidate.elf().buildId());
  }

  /** Class loaders keep their jars open, so the process's descriptors reveal those of all. */
  private static Set<String> jars() {
    Set<String> jars = new LinkedHashSet<>();
    PATH_SEPARATOR
        .splitAsStream(System.getProperty("java.class.path", ""))
        .filter(Originals::isArchive)
        .forEach(jar -> jars.add(new File(jar).getAbsolutePath()));
    for (File link :
        Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
      try {
        String target = Files.readSymbolicLink(link.toPath()).toString();
        if (isArchive(target)) {
          jars.add(target);
        }
      } catch (IOException ignored) {
        // It was closed meanwhile.
      }
    }
    return jars;
  }

  private static boolean isWorthOpening(String name) {
    return !name.endsWith(".class") && (isArchive(name) || LIBRARY.matcher(name).find());
  }

  private static boolean isArchive(String name) {
    return name.endsWith(".jar") || name.endsWith(".war");
  }
}
