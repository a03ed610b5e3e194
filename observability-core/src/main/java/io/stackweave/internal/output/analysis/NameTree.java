package io.stackweave.internal.output.analysis;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.Samples;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * A call tree in which the contexts of equal names are merged, whatever their lines and tiers. A
 * node is known by the first context that went into it, so the tree adds four bytes to each.
 */
public final class NameTree {
  private final Definitions definitions;
  private final IntPredicate isRoot;
  private final Interner<String> names = new Interner<>();
  private final int[] nameOfFrame;
  private final int[] nodes;

  public NameTree(Definitions definitions) {
    this(definitions, context -> false);
  }

  /** Cuts some contexts off from their callers, which makes them roots. */
  public NameTree(Definitions definitions, IntPredicate isRoot) {
    this.definitions = definitions;
    this.isRoot = isRoot;
    nameOfFrame =
        definitions.frames().stream().map(NameTree::nameOf).mapToInt(names::idOf).toArray();
    nodes = new int[definitions.contextCount()];
    // Open addressing; a slot holds a node plus one.
    int[] index = new int[nodes.length + nodes.length / 2 + 1];
    for (int context = 0; context < nodes.length; context++) {
      int parent = parent(context);
      int name = nameId(context);
      long hash = (((long) parent << 32 | name) * 0x9E3779B97F4A7C15L) >>> 32;
      int slot = (int) ((hash * index.length) >>> 32);
      while (index[slot] != 0
          && (nameId(index[slot] - 1) != name || parent(index[slot] - 1) != parent)) {
        slot = slot + 1 == index.length ? 0 : slot + 1;
      }
      if (index[slot] == 0) {
        index[slot] = context + 1;
      }
      nodes[context] = index[slot] - 1;
    }
  }

  public int nodeOf(int context) {
    return nodes[context];
  }

  /** The caller's node, which is a lower number, or {@code NO_CONTEXT} for a root. */
  public int parent(int context) {
    int parent = definitions.parent(context);
    return parent == NO_CONTEXT || isRoot.test(context) ? NO_CONTEXT : nodes[parent];
  }

  public int nameId(int context) {
    return nameOfFrame[definitions.frameId(context)];
  }

  /** One of the frames that went into a node. */
  public Frame frame(int node) {
    return definitions.frame(node);
  }

  public Definitions definitions() {
    return definitions;
  }

  public List<String> names() {
    return names.values();
  }

  /** The weight of the samples that end at each node; an entry's second number is its node. */
  public Tally leaves(Samples samples) {
    Tally leaves = new Tally();
    for (Sample sample : samples) {
      leaves.add(0, nodes[sample.context()], sample.weight());
    }
    return leaves;
  }

  /** By node: the weight of the samples that pass through it or end there. */
  public long[] totals(Samples samples) {
    long[] totals = new long[nodes.length];
    for (Sample sample : samples) {
      totals[nodes[sample.context()]] += sample.weight();
    }
    for (int node = totals.length - 1; node >= 0; node--) {
      if (totals[node] > 0 && parent(node) != NO_CONTEXT) {
        totals[parent(node)] += totals[node];
      }
    }
    return totals;
  }

  /** The nearest of a node's callers whose frame passes a test, or {@code NO_CONTEXT}. */
  public int nearestCaller(int node, Predicate<Frame> wanted) {
    int at = parent(node);
    while (at != NO_CONTEXT && !wanted.test(frame(at))) {
      at = parent(at);
    }
    return at;
  }

  /** Flame graph tools know this suffix. It also keeps the kernel's memcpy apart from libc's. */
  private static String nameOf(Frame frame) {
    return frame.kind() == FrameKind.KERNEL ? frame.name() + "_[k]" : frame.name();
  }
}
