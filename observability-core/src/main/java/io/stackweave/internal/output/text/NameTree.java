package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The part of a call tree that samples reach, with the contexts of equal names merged, whatever
 * their lines and tiers. A parent has a lower id than its children, and a root's parent is -1.
 */
public final class NameTree {
  /** Told of each calling context that went into a node. */
  public interface Sources {
    void accept(int node, Frame frame, long weight);
  }

  private final Definitions definitions;
  private final Interner<String> names = new Interner<>();
  private final ContextTree tree = new ContextTree();
  private final long[] self;

  /** By calling context: its weight with its callees', and its node. */
  private final long[] totals;

  private final int[] nodes;

  public NameTree(Recording recording) {
    definitions = recording.definitions();
    totals = new long[definitions.contextCount()];
    for (Sample sample : recording.samples()) {
      totals[sample.context()] += sample.weight();
    }
    for (int context = totals.length - 1; context >= 0; context--) {
      if (definitions.parent(context) != NO_CONTEXT) {
        totals[definitions.parent(context)] += totals[context];
      }
    }
    int[] nameOfFrame = new int[definitions.frames().size()];
    Arrays.fill(nameOfFrame, -1);
    nodes = new int[totals.length];
    for (int context = 0; context < nodes.length; context++) {
      if (totals[context] > 0) {
        int parent = definitions.parent(context);
        int frame = definitions.frameId(context);
        if (nameOfFrame[frame] < 0) {
          nameOfFrame[frame] = names.idOf(definitions.frame(context).name());
        }
        nodes[context] = tree.child(parent == NO_CONTEXT ? -1 : nodes[parent], nameOfFrame[frame]);
      }
    }
    self = new long[tree.size()];
    for (Sample sample : recording.samples()) {
      if (sample.weight() > 0) {
        self[nodes[sample.context()]] += sample.weight();
      }
    }
  }

  public int size() {
    return tree.size();
  }

  public int parent(int node) {
    return tree.parent(node);
  }

  public int nameId(int node) {
    return tree.value(node);
  }

  public List<String> names() {
    return names.values();
  }

  /** The weight of the samples that end at a node. */
  public long self(int node) {
    return self[node];
  }

  public void forEachSource(Sources sources) {
    for (int context = 0; context < nodes.length; context++) {
      if (totals[context] > 0) {
        sources.accept(nodes[context], definitions.frame(context), totals[context]);
      }
    }
  }

  int nodeOf(Sample sample) {
    return nodes[sample.context()];
  }

  /** The ids of the names from a node to its root. */
  int[] path(int leaf) {
    return IntStream.iterate(leaf, node -> node >= 0, tree::parent).map(tree::value).toArray();
  }
}
