package shop.depot;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Drops repeated parcels by searching a list for each. */
public final class Manifests {
  private static final List<String> PARCELS =
      IntStream.range(0, 9_000).mapToObj(i -> "parcel-" + (100_000 + i % 8_000)).toList();

  private Manifests() {}

  public static int merge() {
    List<String> merged = new ArrayList<>();
    for (String parcel : PARCELS) {
      if (!merged.contains(parcel)) {
        merged.add(parcel);
      }
    }
    return merged.size();
  }
}
