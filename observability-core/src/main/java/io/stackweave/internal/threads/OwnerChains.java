package io.stackweave.internal.threads;

import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Waits.Owner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Links each waiting thread to the owner of its lock, where both are in the snapshot. */
final class OwnerChains {
  private final List<Location> threads;
  private final IdentityHashMap<Location, Location> owners = new IdentityHashMap<>();

  OwnerChains(List<Location> threads, Map<Location, LockWait> waits) {
    this.threads = threads;
    Map<Integer, Location> byTid = new HashMap<>();
    Map<Long, Location> byJavaId = new HashMap<>();
    for (Location thread : threads) {
      byTid.put(thread.tid(), thread);
      byJavaId.put(thread.javaId(), thread);
    }
    waits.forEach(
        (thread, wait) -> {
          Owner owner = wait.owner();
          if (owner != null) {
            owners.put(
                thread, owner.tid() != 0 ? byTid.get(owner.tid()) : byJavaId.get(owner.javaId()));
          }
        });
  }

  static Set<Location> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  @Nullable Location ownerOf(Location thread) {
    return owners.get(thread);
  }

  List<List<Location>> cycles() {
    List<List<Location>> cycles = new ArrayList<>();
    Set<Location> seen = identitySet();
    for (Location first : threads) {
      List<Location> chain = new ArrayList<>();
      Location at = first;
      for (; at != null && seen.add(at); at = ownerOf(at)) {
        chain.add(at);
      }
      int start = chain.indexOf(at);
      if (start >= 0) {
        cycles.add(chain.subList(start, chain.size()));
      }
    }
    return cycles;
  }
}
