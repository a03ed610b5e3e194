package io.stackweave.internal.output.protobuf;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import java.util.ArrayList;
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

  /** By a physical frame's innermost context: its location's number, or 0 if it has none yet. */
  private final int[] known;

  /**
   * Starts with no location.
   *
   * @param locations gives a physical frame, innermost source frame first, a number above 0
   */
  public PhysicalStacks(Definitions definitions, ToIntFunction<List<Frame>> locations) {
    this.definitions = definitions;
    this.locations = locations;
    this.known = new int[definitions.contextCount()];
  }

  /** The locations from a context up to its root, leaf first. */
  public long[] locations(int context) {
    LongStream.Builder stack = LongStream.builder();
    for (int innermost = context; innermost != NO_CONTEXT; ) {
      int caller = physicalCaller(innermost);
      if (known[innermost] == 0) {
        List<Frame> frames = new ArrayList<>();
        for (int at = innermost; at != caller; at = definitions.parent(at)) {
          frames.add(definitions.frame(at));
        }
        known[innermost] = locations.applyAsInt(frames);
      }
      stack.add(known[innermost]);
      innermost = caller;
    }
    return stack.build().toArray();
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
