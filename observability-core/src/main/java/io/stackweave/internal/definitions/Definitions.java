package io.stackweave.internal.definitions;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What samples refer to. Ids are dense, and a calling context's parent has a lower id than it.
 * Regions, source code locations and strings are reached through the frames, and shared among them.
 */
public final class Definitions {
  /** The parent of a root context. */
  public static final int NO_CONTEXT = -1;

  private final List<Frame> frames;
  private final List<Location> locations;
  private final int[] parents;
  private final int[] frameIds;

  private Definitions(List<Frame> frames, List<Location> locations, int[] parents, int[] frameIds) {
    this.frames = List.copyOf(frames);
    this.locations = List.copyOf(locations);
    this.parents = parents;
    this.frameIds = frameIds;
  }

  public List<Frame> frames() {
    return frames;
  }

  public List<Location> locations() {
    return locations;
  }

  public int contextCount() {
    return parents.length;
  }

  public int parent(int context) {
    return parents[context];
  }

  public int frameId(int context) {
    return frameIds[context];
  }

  public Frame frame(int context) {
    return frames.get(frameIds[context]);
  }

  /** The frames from a context up to its root, leaf first. */
  public List<Frame> stack(int context) {
    List<Frame> stack = new ArrayList<>();
    for (int at = context; at != NO_CONTEXT; at = parents[at]) {
      stack.add(frame(at));
    }
    return stack;
  }

  /**
   * Only what some leaves need, in the same order.
   *
   * @param contexts by context, other than 0 for a wanted leaf. It is filled with the new ids.
   */
  Definitions subset(int[] contexts, List<Location> keptLocations) {
    int count = 0;
    for (int context = contexts.length - 1; context >= 0; context--) {
      if (contexts[context] != 0) {
        count++;
        if (parents[context] != NO_CONTEXT) {
          contexts[parents[context]] = 1;
        }
      }
    }
    int[] keptParents = new int[count];
    int[] keptFrameIds = new int[count];
    List<Frame> keptFrames = new ArrayList<>();
    int[] newFrameIds = new int[frames.size()];
    Arrays.fill(newFrameIds, -1);
    for (int context = 0, next = 0; context < contexts.length; context++) {
      if (contexts[context] != 0) {
        if (newFrameIds[frameIds[context]] < 0) {
          newFrameIds[frameIds[context]] = keptFrames.size();
          keptFrames.add(frame(context));
        }
        keptParents[next] =
            parents[context] == NO_CONTEXT ? NO_CONTEXT : contexts[parents[context]];
        keptFrameIds[next] = newFrameIds[frameIds[context]];
        contexts[context] = next++;
      }
    }
    return new Definitions(keptFrames, keptLocations, keptParents, keptFrameIds);
  }

  /** The same tree, with another frame in the place of each. */
  public Definitions withFrames(List<Frame> replaced) {
    return new Definitions(replaced, locations, parents, frameIds);
  }

  /** About how much heap they take. */
  public long bytes() {
    return 8L * parents.length
        + 160L * frames.size()
        + 200L * locations.size()
        + Values.bytesIn(locations);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Definitions that
        && frames.equals(that.frames)
        && locations.equals(that.locations)
        && Arrays.equals(parents, that.parents)
        && Arrays.equals(frameIds, that.frameIds);
  }

  @Override
  public int hashCode() {
    return Objects.hash(frames, locations, Arrays.hashCode(frameIds));
  }

  /** Interns frames and contexts, in the order of their first use. */
  public static final class Builder {
    private final List<Frame> frames = new ArrayList<>();
    private final Map<Frame, Integer> frameIds = new HashMap<>();
    private final List<Location> locations = new ArrayList<>();
    private final ContextTree contexts = new ContextTree();

    public int frame(Frame frame) {
      Integer known = frameIds.putIfAbsent(frame, frames.size());
      if (known != null) {
        return known;
      }
      frames.add(frame);
      return frames.size() - 1;
    }

    public int context(int parent, int frameId) {
      return contexts.child(parent, frameId);
    }

    /** Interns a whole stack, given leaf first, and returns the leaf's context. */
    public int stack(List<Frame> leafFirst) {
      int context = NO_CONTEXT;
      for (int i = leafFirst.size() - 1; i >= 0; i--) {
        context = context(context, frame(leafFirst.get(i)));
      }
      return context;
    }

    public int location(Location location) {
      locations.add(location);
      return locations.size() - 1;
    }

    public Definitions build() {
      return new Definitions(frames, locations, contexts.parents(), contexts.values());
    }
  }
}
