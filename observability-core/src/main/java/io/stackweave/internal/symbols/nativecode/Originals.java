package io.stackweave.internal.symbols.nativecode;

import io.stackweave.internal.symbols.bytes.BadFileException;
import io.stackweave.internal.symbols.bytes.Bytes;
import io.stackweave.internal.symbols.elf.ElfFile;
import io.stackweave.internal.symbols.elf.ElfImage;
import io.stackweave.internal.target.LoadedModule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Finds the file that a module was loaded from: at its path, or in one of the program's jars. */
final class Originals {

  private final LoadedModule module;
  private final Resources resources;
  private final FileTime watchedSince;

  /** The time is one before the module was seen in a stack. */
  Originals(LoadedModule module, Resources resources, FileTime watchedSince) {
    this.module = module;
    this.resources = resources;
    this.watchedSince = watchedSince;
  }

  Optional<Located> at(Path path) {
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

  Optional<Located> inJars(JarSearch jars, Optional<Located> onDisk) {
    byte[] header = new byte[JarSearch.ELF_HEADER_SIZE];
    if (onDisk.isPresent()) {
      ElfFile known = onDisk.get().elf();
      byte[] ends = known.headTailLength();
      int wanted = JarSearch.fingerprint(known.bytes());
      return jars.find(
          fingerprint -> fingerprint == wanted,
          candidate -> Arrays.equals(candidate.headTailLength(), ends),
          resources);
    }
    if (module.image().read(module.base(), header, 0, header.length)) {
      int wanted = JarSearch.fingerprint(Bytes.of(header));
      return jars.find(fingerprint -> fingerprint == wanted, this::isOriginal, resources);
    }
    return module.buildId().isEmpty()
        ? Optional.empty()
        : jars.find(any -> true, this::isOriginal, resources);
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

  private boolean isOriginal(ElfFile candidate) {
    return module.buildId().isEmpty()
        ? new ElfImage(module).wasLoadedFrom(candidate.bytes())
        : module.buildId().equals(candidate.buildId());
  }
}
