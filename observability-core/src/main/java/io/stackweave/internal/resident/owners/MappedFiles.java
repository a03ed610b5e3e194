package io.stackweave.internal.resident.owners;

import io.stackweave.internal.resident.account.MemoryAccount.MappedFile;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Range;
import io.stackweave.internal.target.Image;
import io.stackweave.internal.target.Memory;
import io.stackweave.internal.target.Unreadable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Libraries with their variables, and all other files. */
final class MappedFiles {
  private static final long LEAST_NAMED_BYTES = 1 << 20;
  private static final int MOST_NAMED = 5;

  private MappedFiles() {}

  static void claim(AddressSpace space) {
    List<Area> named = space.areas().stream().filter(area -> !area.isAnonymous()).toList();
    Set<String> libraries =
        named.stream().filter(Area::executable).map(Area::path).collect(Collectors.toSet());
    Set<String> seen = new HashSet<>();
    Memory memory = new Memory(space.words());
    for (Area area : named) {
      boolean isLibrary = libraries.contains(area.path());
      boolean isJdk = area.path().endsWith("/lib/modules") || area.path().endsWith("/lib/rt.jar");
      space.claim(
          area.range(), isLibrary || isJdk || !area.isFile() ? Part.LIBRARIES : Part.MAPPED_FILES);
      if (isLibrary && seen.add(area.path())) {
        claimVariables(space, memory, area.range().start());
      }
    }
  }

  static List<MappedFile> largest(AddressSpace space) {
    Map<String, Long> files = new TreeMap<>();
    for (Area area : space.areas()) {
      if (space.ownerOf(area.range().start()) == Part.MAPPED_FILES) {
        files.merge(area.path(), area.resident(), Long::sum);
      }
    }
    return files.entrySet().stream()
        .filter(file -> file.getValue() >= LEAST_NAMED_BYTES)
        .map(file -> new MappedFile(file.getKey(), file.getValue()))
        .sorted(Comparator.comparingLong(MappedFile::bytes).reversed())
        .limit(MOST_NAMED)
        .toList();
  }

  /** Those that start as zeros are not in the file. */
  private static void claimVariables(AddressSpace space, Memory memory, long header) {
    try {
      for (Image.Load load : Image.loads(memory, header)) {
        space.claim(new Range(load.fileEnd(), load.end()), Part.LIBRARIES);
      }
    } catch (Unreadable notResident) {
      // They stay unknown.
    }
  }
}
