package io.stackweave.internal.output.protobuf;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;

/**
 * Turns calling contexts into lists of locations. Both formats give a physical frame one location,
 * with a line for each source frame in it.
 */
public final class PhysicalStacks {
  private final Definitions definitions;
  private final ToIntFunction<List<Frame>> locations;

  /** The physical frames so far, each as the path of its source frames' ids, innermost first. */
  private final ContextTree paths = new ContextTree();

  /** By a path's last node: its location's number, or 0 if it has none yet. */
  private int[] known = new int[64];

  /**
   * Starts with no location.
   *
   * @param locations gives a physical frame, innermost source frame first, a number above 0
   */
  public PhysicalStacks(Definitions definitions, ToIntFunction<List<Frame>> locations) {
    this.definitions = definitions;
    this.locations = locations;
  }

  /** The locations from a context up to its root, leaf first. */
  public long[] locations(int context) {
    LongStream.Builder stack = LongStream.builder();
    for (int innermost = context; innermost != NO_CONTEXT; ) {
      int caller = physicalCaller(innermost);
      int path = path(innermost, caller);
      if (known[path] == 0) {
        List<Frame> frames = new ArrayList<>();
        for (int at = innermost; at != caller; at = definitions.parent(at)) {
          frames.add(definitions.frame(at));
        }
        known[path] = locations.applyAsInt(frames);
      }
      stack.add(known[path]);
      innermost = caller;
    }
    return stack.build().toArray();
  }

  private int path(int innermost, int caller) {
    int path = NO_CONTEXT;
    for (int at = innermost; at != caller; at = definitions.parent(at)) {
      path = paths.child(path, definitions.frameId(at));
    }
    if (path >= known.length) {
      known = Arrays.copyOf(known, 2 * path);
    }
    return path;
  }

  private int physicalCaller(int context) {
    Frame frame = definitions.frame(context);
    int parent = definitions.parent(context);
    // Where a stack was cut, an inlined frame's parent is a gap, and not the code that holds it.
    while (frame.inlined()
        && parent != NO_CONTEXT
        && definitions.frame(parent).kind() == frame.kind()) {
      frame = definitions.frame(parent);
      parent = definitions.parent(parent);
    }
    return parent;
  }
}
