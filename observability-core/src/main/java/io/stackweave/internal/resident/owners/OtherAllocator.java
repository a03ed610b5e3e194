package io.stackweave.internal.resident.owners;

import io.stackweave.internal.resident.account.Part;
import io.stackweave.internal.resident.space.AddressSpace;
import io.stackweave.internal.resident.space.Area;
import java.util.List;
import java.util.Map;

/** An allocator whose tables are not read. It is given all anonymous memory that nobody claimed. */
final class OtherAllocator {
  private static final List<Map.Entry<String, String>> BY_FILE =
      List.of(
          Map.entry("libjemalloc", "jemalloc"),
          Map.entry("libtcmalloc", "tcmalloc"),
          Map.entry("libmimalloc", "mimalloc"),
          Map.entry("ld-musl-", "musl"));

  private OtherAllocator() {}

  /** Returns its name, or nothing if the process has none. */
  static String claim(AddressSpace space) {
    List<Area> code = space.areas().stream().filter(Area::executable).toList();
    for (Map.Entry<String, String> known : BY_FILE) {
      if (code.stream().anyMatch(area -> area.fileName().startsWith(known.getKey()))) {
        space.unclaimed().forEach(gap -> space.claim(gap, Part.MALLOC));
        space.note(
            known.getValue()
                + " is counted as a whole, together with any memory that a library maps for"
                + " itself.");
        return known.getValue();
      }
    }
    return "";
  }
}
