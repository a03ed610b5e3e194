package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.ContextTree;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A recording's call tree with the contexts of equal names merged, whatever their lines and tiers.
 * A parent has a lower id than its children, and a root's parent is -1.
 */
public final class NameTree {
  /** Told of each calling context that went into a node. */
  public interface Sources {
    void accept(int node, Frame frame, long weight);
  }

  private final Definitions definitions;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> nameIds = new HashMap<>();
  private final ContextTree tree = new ContextTree();
  private final long[] self;

  /** The contexts that samples reach: each is a pair of a parent entry and a calling context. */
  private final ContextTree entries = new ContextTree();

  private int[] entryNodes = new int[64];
  private long[] entryWeights = new long[64];

  /** With {@code byThread}, every stack gets its thread as a root. */
  public NameTree(Recording recording, boolean byThread) {
    definitions = recording.definitions();
    int[] frameNames = definitions.frames().stream().mapToInt(f -> intern(f.name())).toArray();
    ContextTree leaves = new ContextTree();
    int[] leafEntries = new int[64];
    for (Sample sample : recording.samples()) {
      int known = leaves.size();
      int leaf = leaves.child(byThread ? sample.location() : -1, sample.context());
      if (leaf == known) {
        if (leaf == leafEntries.length) {
          leafEntries = Arrays.copyOf(leafEntries, 2 * leaf);
        }
        leafEntries[leaf] = addStack(leaves.parent(leaf), sample.context(), frameNames);
      }
      entryWeights[leafEntries[leaf]] += sample.weight();
    }
    self = new long[tree.size()];
    for (int entry = 0; entry < entries.size(); entry++) {
      self[entryNodes[entry]] += entryWeights[entry];
    }
    for (int entry = entries.size() - 1; entry >= 0; entry--) {
      if (entries.parent(entry) >= 0) {
        entryWeights[entries.parent(entry)] += entryWeights[entry];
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
    return names;
  }

  /** The weight of the samples that end at a node. */
  public long self(int node) {
    return self[node];
  }

  /** Goes through what was merged. A thread's node has no source. */
  public void forEachSource(Sources sources) {
    for (int entry = 0; entry < entries.size(); entry++) {
      if (entries.value(entry) >= 0) {
        sources.accept(
            entryNodes[entry], definitions.frame(entries.value(entry)), entryWeights[entry]);
      }
    }
  }

  /** The nodes at which samples end, heaviest first. */
  int[] leaves() {
    return IntStream.range(0, size())
        .filter(node -> self[node] > 0)
        .boxed()
        .sorted(Comparator.comparingLong(node -> -self[node]))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** The ids of the names from a node to its root. */
  int[] path(int leaf) {
    return IntStream.iterate(leaf, node -> node >= 0, tree::parent).map(tree::value).toArray();
  }

  private int addStack(int location, int leaf, int[] frameNames) {
    int entry = -1;
    if (location >= 0) {
      String thread = Names.threadFrame(definitions.locations().get(location));
      entry = addEntry(entry, ~location, intern(thread));
    }
    int[] contexts = IntStream.iterate(leaf, at -> at >= 0, definitions::parent).toArray();
    for (int i = contexts.length - 1; i >= 0; i--) {
      entry = addEntry(entry, contexts[i], frameNames[definitions.frameId(contexts[i])]);
    }
    return entry;
  }

  private int addEntry(int parent, int context, int name) {
    int known = entries.size();
    int entry = entries.child(parent, context);
    if (entry == known) {
      if (entry == entryNodes.length) {
        entryNodes = Arrays.copyOf(entryNodes, 2 * entry);
        entryWeights = Arrays.copyOf(entryWeights, 2 * entry);
      }
      entryNodes[entry] = tree.child(parent < 0 ? -1 : entryNodes[parent], name);
    }
    return entry;
  }

  private int intern(String name) {
    return nameIds.computeIfAbsent(
        name,
        added -> {
          names.add(added);
          return names.size() - 1;
        });
  }
}
