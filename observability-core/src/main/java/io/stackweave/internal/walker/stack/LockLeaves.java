package io.stackweave.internal.walker.stack;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Region;
import io.stackweave.internal.definitions.SourceCodeLocation;
import io.stackweave.walker.PhysicalFrame.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The frames that end a lock profile's stacks. Each is named after its lock's class. A number in
 * its canonical name tells the locks of a class apart, which leads from waiters to their own
 * holders.
 */
public final class LockLeaves {
  /** Later locks of a class share one frame, since there may be a lock for each key of a map. */
  private static final int MOST_OF_A_CLASS = 128;

  private record OfClass(Place shared, Map<Integer, Place> numbered) {}

  private final Map<String, OfClass> classes = new HashMap<>();

  /** The key is equal for all waits for one lock. It is not kept. */
  public Place of(String className, Object key) {
    OfClass known =
        classes.computeIfAbsent(className, name -> new OfClass(Place.stub(name), new HashMap<>()));
    int hash = key.hashCode();
    Place leaf = known.numbered().get(hash);
    if (leaf == null && known.numbered().size() < MOST_OF_A_CLASS) {
      Region region = new Region(className, className + " #" + (known.numbered().size() + 1), null);
      Frame frame = new Frame(region, SourceCodeLocation.UNKNOWN, FrameKind.STUB, false, -1, 0, 0);
      leaf = Place.of(Kind.STUB, List.of(frame));
      known.numbered().put(hash, leaf);
    }
    return leaf == null ? known.shared() : leaf;
  }

  public void clear() {
    classes.clear();
  }
}
