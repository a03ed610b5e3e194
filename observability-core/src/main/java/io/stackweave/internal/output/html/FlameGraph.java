package io.stackweave.internal.output.html;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.FrameKind;
import io.stackweave.internal.definitions.Mapping;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.NameTree;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Writes a profile as a flame graph. */
public final class FlameGraph {
  /** A node with no frame in it is a thread. */
  private static final List<String> KINDS =
      List.of("thread", "interpreted", "compiled", "inlined", "native", "jvm", "stub", "gap");

  private final NameTree tree;
  private final byte[] kinds;
  private final long[] weights;

  /** The weight of each kind, for the nodes that have more than one. */
  private final Map<Integer, long[]> mixed = new HashMap<>();

  private final Map<Integer, Set<String>> modules = new HashMap<>();

  private FlameGraph(NameTree tree, boolean rootsAreThreads) {
    this.tree = tree;
    kinds = new byte[tree.size()];
    weights = new long[tree.size()];
    tree.forEachSource(
        (node, frame, weight) -> {
          if (!rootsAreThreads || tree.parent(node) >= 0) {
            add(node, frame, weight);
          }
        });
  }

  public static void write(Recording recording, boolean threads, Appendable out)
      throws IOException {
    NameTree tree = new NameTree(threads ? ThreadRoots.add(recording) : recording);
    FlameGraph graph = new FlameGraph(tree, threads);
    List<String> names = tree.names();
    Page page = new Page("flame-graph", out);
    page.begin(recording);
    page.array("kindNames", KINDS.size(), kind -> Names.json(KINDS.get(kind)));
    page.array("names", names.size(), name -> Names.json(Names.oneLine(names.get(name))));
    page.array("modules", names.size(), name -> Names.json(graph.modulesOf(name)));
    page.array("toParent", tree.size(), node -> Integer.toString(node - tree.parent(node)));
    page.array("name", tree.size(), node -> Integer.toString(tree.nameId(node)));
    page.array("self", tree.size(), node -> Long.toString(tree.self(node)));
    page.array("kind", tree.size(), graph::kindOf);
    page.end();
  }

  private void add(int node, Frame frame, long weight) {
    int kind = KINDS.indexOf(kindName(frame));
    if (kinds[node] == 0 || kinds[node] == kind) {
      kinds[node] = (byte) kind;
      weights[node] += weight;
    } else {
      mixed.computeIfAbsent(node, unused -> new long[KINDS.size()])[kind] += weight;
    }
    Mapping module = frame.region().mapping();
    if (module != null) {
      modules.computeIfAbsent(tree.nameId(node), unused -> new TreeSet<>()).add(module.name());
    }
  }

  private static String kindName(Frame frame) {
    Mapping module = frame.region().mapping();
    if (frame.kind() == FrameKind.NATIVE && module != null && module.name().equals("libjvm.so")) {
      return "jvm";
    }
    return frame.inlined() && frame.kind().isJava() ? "inlined" : frame.kind().toString();
  }

  /** A kind's index, or an array of every kind's weight. */
  private String kindOf(int node) {
    long[] all = mixed.get(node);
    if (all == null) {
      return Byte.toString(kinds[node]);
    }
    all[kinds[node]] = weights[node];
    return Arrays.toString(all).replace(" ", "");
  }

  private String modulesOf(int name) {
    return Names.oneLine(String.join(", ", modules.getOrDefault(name, Set.of())));
  }
}
