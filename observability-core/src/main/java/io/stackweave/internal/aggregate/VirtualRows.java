package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.Virtual;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says under which name a profile shows a virtual thread. There may be millions, each of which
 * lives for one request, so only the first ones get a row of their own.
 */
public final class VirtualRows {
  private static final int MAX_OWN_ROWS = 1_000;
  private static final int MAX_SHARED_ROWS = 200;
  private static final VirtualRow OTHERS = new VirtualRow(0, Virtual.OTHERS);

  private final Consumer<String> notes;
  private final Set<VirtualRow> own = new HashSet<>();
  private final Map<String, VirtualRow> shared = new HashMap<>();
  private @Nullable ThreadFilter filter;
  private @Nullable VirtualRow lastShared;
  private boolean sharesAll;

  VirtualRows(Consumer<String> notes) {
    this.notes = notes;
  }

  /** Until this is called, every sample stays with its carrier. */
  public void take(ThreadFilter wanted) {
    filter = wanted;
  }

  /** For profiles that go to a store, in which each name would be a series. */
  public void shareAll() {
    sharesAll = true;
  }

  public boolean takes(@Nullable String name) {
    return name != null && filter != null && filter.takes(name);
  }

  /** The row of one thread. */
  public VirtualRow of(long id, String name) {
    if (name.isEmpty() || sharesAll) {
      return sharedBy(name);
    }
    VirtualRow row = new VirtualRow(id, name);
    if (own.size() < MAX_OWN_ROWS) {
      own.add(row);
    } else if (!own.contains(row)) {
      notes.accept(
          "Only the first "
              + MAX_OWN_ROWS
              + " virtual threads are shown by name. The others share a row, with * for the numbers"
              + " in their names.");
      return sharedBy(name);
    }
    return row;
  }

  /** The row of all the threads whose names differ from this one only in their numbers. */
  public VirtualRow sharedBy(String name) {
    VirtualRow last = lastShared;
    if (last == null || !Virtual.hasSharedName(name, last.name())) {
      last = findShared(name);
      lastShared = last;
    }
    return last;
  }

  private VirtualRow findShared(String name) {
    String pattern = Virtual.sharedName(name);
    VirtualRow row = shared.get(pattern);
    if (row == null) {
      row = shared.size() < MAX_SHARED_ROWS || name.isEmpty() ? new VirtualRow(0, pattern) : OTHERS;
      shared.putIfAbsent(row.name(), row);
    }
    return row;
  }
}
