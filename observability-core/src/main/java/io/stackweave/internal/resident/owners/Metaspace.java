package io.stackweave.internal.resident.owners;

import io.stackweave.internal.hotspot.tables.Varying;
import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import io.stackweave.internal.resident.space.Range;
import java.util.HashSet;
import java.util.Set;

/** HotSpot does not export where Metaspace is, so it is known by the classes that lie in it. */
final class Metaspace {
  private static final long LONGEST_WITHOUT_CLASS = 8 << 20;

  private Metaspace() {}

  static void claimArchives(AddressSpace space, LoadedClasses classes) {
    Set<String> archives = new HashSet<>();
    for (long address : classes.metadata()) {
      Area area = space.areaAt(address);
      if (area != null && area.isFile()) {
        archives.add(area.path());
      }
    }
    space.areas().stream()
        .filter(area -> archives.contains(area.path()))
        .forEach(area -> space.claim(area.range(), Part.CLASS_ARCHIVE));
  }

  /** It is reserved in aligned chunks, so the chunk around a class is all its own. */
  static void claimChunks(AddressSpace space, LoadedClasses classes) {
    long chunk = classes.ledger.value(Varying.METASPACE_ALIGNMENT);
    for (long address : classes.metadata()) {
      if (space.isAnonymous(address) && space.ownerOf(address) == Part.UNKNOWN) {
        space.claim(new Range(address & -chunk, (address & -chunk) + chunk), Part.METASPACE);
      }
    }
  }

  /** What lies between and beside those chunks in one mapping, and is nobody else's. */
  static void claimRest(AddressSpace space, LoadedClasses classes) {
    long chunk = classes.ledger.value(Varying.METASPACE_ALIGNMENT);
    for (long address : classes.metadata()) {
      Area area = space.areaAt(address);
      if (area != null && space.ownerOf(address) == Part.METASPACE) {
        for (long beside : new long[] {(address & -chunk) - 1, (address & -chunk) + chunk}) {
          if (area.range().contains(beside)) {
            claimNear(space, area, beside);
          }
        }
      }
    }
  }

  /** A longer stretch with no class in it is a neighbour that the kernel has joined to it. */
  private static void claimNear(AddressSpace space, Area area, long address) {
    for (Range gap : space.unclaimed(area.range())) {
      if (gap.contains(address) && gap.size() <= LONGEST_WITHOUT_CLASS) {
        space.claim(gap, Part.METASPACE);
      }
    }
  }
}
