package io.stackweave.internal.aggregate;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.walker.stack.Gap;
import io.stackweave.internal.walker.stack.LastWalk;
import io.stackweave.internal.walker.stack.Place;
import io.stackweave.internal.walker.stack.Walk;
import io.stackweave.walker.PhysicalFrame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The distinct stacks of one capture, as a tree of physical places. Past its limit, a new stack is
 * cut.
 */
final class StackTree {
  private static final int PLACE_BYTES = 200;

  private final ContextTree tree = new ContextTree();
  private final List<Place> places = new ArrayList<>();
  private final Map<Place, Integer> placeIds = new HashMap<>();
  private long limitBytes;
  private long memoBytes;
  private boolean lastWasCut;

  /** A thread's last stack, root first. Most of its next one is the same, and needs no lookup. */
  static final class Memo {
    private Place[] places = {};
    private int[] nodes = {};
    private int size;
    private final LastWalk whole = new LastWalk();
  }

  StackTree(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  void limitTo(long bytes) {
    limitBytes = bytes;
  }

  long bytes() {
    return tree.bytes() + (long) PLACE_BYTES * places.size() + memoBytes;
  }

  /** Whether a thread may have a memo of its own. */
  boolean hasRoomForMemo() {
    return memoBytes < limitBytes / 4;
  }

  void release(Memo memo) {
    memoBytes -= 8L * memo.nodes.length;
  }

  /** Whether the stack that was added last did not fit. */
  boolean lastWasCut() {
    return lastWasCut;
  }

  /** Returns the leaf's node. */
  int add(Walk walk, Memo memo) {
    if (memo.whole.is(walk)) {
      lastWasCut = false;
      return memo.nodes[memo.size - 1];
    }
    memo.whole.forget();
    int node = descend(walk, memo);
    if (!lastWasCut && memo.size > 0) {
      memo.whole.set(walk);
    }
    return node;
  }

  @SuppressWarnings(
      "ReferenceEquality") // A place that is only equal takes the slower way to the same node.
  private int descend(Walk walk, Memo memo) {
    int size = walk.size();
    if (memo.nodes.length < size) {
      memoBytes += 8L * (size + 16 - memo.nodes.length);
      memo.places = Arrays.copyOf(memo.places, size + 16);
      memo.nodes = Arrays.copyOf(memo.nodes, size + 16);
    }
    int depth = 0;
    for (int shared = Math.min(size, memo.size);
        depth < shared && memo.places[depth] == walk.place(size - 1 - depth); ) {
      depth++;
    }
    boolean full = bytes() > limitBytes;
    int node = depth == 0 ? -1 : memo.nodes[depth - 1];
    for (; depth < size; depth++) {
      Place place = walk.place(size - 1 - depth);
      int child =
          full ? tree.find(node, placeIds.getOrDefault(place, -1)) : tree.child(node, id(place));
      if (child < 0) {
        break;
      }
      node = child;
      memo.places[depth] = place;
      memo.nodes[depth] = node;
    }
    memo.size = depth;
    lastWasCut = depth < size;
    // Even the marks of cuts take room, so at last they all share one at the root.
    return lastWasCut
        ? tree.child(bytes() > 2 * limitBytes ? -1 : node, id(Place.of(Gap.MEMORY_LIMIT)))
        : node;
  }

  /** Names every place once, and returns the calling context of each node. */
  int[] define(Definitions.Builder definitions, Place.NativeNames names) {
    int[][] frameIds = new int[places.size()][];
    List<Place> natives = new ArrayList<>();
    for (int id = 0; id < frameIds.length; id++) {
      if (places.get(id).kind() == PhysicalFrame.Kind.NATIVE) {
        natives.add(places.get(id));
      } else {
        frameIds[id] = intern(places.get(id).frames(), definitions);
      }
    }
    natives.sort(Place.NAMING_ORDER);
    for (Place place : natives) {
      place.announceTo(names);
    }
    for (Place place : natives) {
      frameIds[id(place)] = intern(place.frames(names), definitions);
    }
    int[] contexts = new int[tree.size()];
    for (int node = 0; node < contexts.length; node++) {
      int context = tree.parent(node) < 0 ? Definitions.NO_CONTEXT : contexts[tree.parent(node)];
      int[] frames = frameIds[tree.value(node)];
      for (int i = frames.length - 1; i >= 0; i--) {
        context = definitions.context(context, frames[i]);
      }
      contexts[node] = context;
    }
    return contexts;
  }

  private static int[] intern(List<Frame> frames, Definitions.Builder definitions) {
    int[] ids = new int[frames.size()];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = definitions.frame(frames.get(i));
    }
    return ids;
  }

  private int id(Place place) {
    Integer id = placeIds.get(place);
    if (id == null) {
      id = places.size();
      places.add(place);
      placeIds.put(place, id);
    }
    return id;
  }
}
