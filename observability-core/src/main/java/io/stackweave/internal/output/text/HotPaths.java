package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * The report's hottest paths. A path is a stack cut down to what a Java programmer can act on: the
 * native library that it ends in, the JDK method that was called, and the nearest callers outside
 * the JDK. Stacks that differ in nothing else count together.
 */
final class HotPaths {
  private static final int ROWS = 5;
  private static final int FRAMES = 6;
  private static final int NATIVE_FRAMES = 2;
  private static final int WIDTH = 120;

  private final NameTree tree;
  private final Tally leaves;
  private final ReportLines lines;

  HotPaths(NameTree tree, Tally leaves, ReportLines lines) {
    this.tree = tree;
    this.leaves = leaves;
    this.lines = lines;
  }

  void write() throws IOException {
    // Known by a hash of their names, since the names of all paths could fill the heap.
    Tally paths = new Tally();
    int[] leafOfPath = new int[leaves.size()];
    for (int entry = 0; entry < leaves.size(); entry++) {
      int leaf = leaves.second(entry);
      long hash = endOf(leaf).hashCode();
      for (int node : callersOf(leaf)) {
        hash = (hash + tree.nameId(node) + 1) * 0x9E3779B97F4A7C15L;
        hash ^= hash >>> 29;
      }
      leafOfPath[paths.add((int) (hash >>> 32), (int) hash, leaves.weight(entry))] = leaf;
    }
    int[] hottest = paths.heaviestFirst();
    lines.heading("Hottest paths", ROWS, hottest.length);
    for (int path : Arrays.copyOf(hottest, Math.min(ROWS, hottest.length))) {
      List<String> text = spelled(leafOfPath[path]);
      lines.row(paths.weight(path), text.get(0));
      for (String more : text.subList(1, text.size())) {
        lines.more(more);
      }
    }
  }

  private String endOf(int leaf) {
    Frame frame = tree.frame(leaf);
    return Code.module(frame).isEmpty() ? Code.shortName(frame) : Code.module(frame);
  }

  private List<Integer> callersOf(int leaf) {
    List<Integer> path = new ArrayList<>();
    int jdkCall = NO_CONTEXT;
    for (int node = tree.nearestCaller(leaf, Code::isWrittenJava);
        node != NO_CONTEXT && path.size() < FRAMES;
        node = tree.nearestCaller(node, Code::isWrittenJava)) {
      if (Code.isApplication(tree.frame(node))) {
        if (path.isEmpty() && jdkCall != NO_CONTEXT && !Code.isApplication(tree.frame(leaf))) {
          path.add(jdkCall);
        }
        addUnlessRepeated(path, node, leaf);
      } else {
        jdkCall = node;
      }
    }
    return path.isEmpty() ? callersInTheRuntime(leaf) : path;
  }

  /** For a stack with no application in it: its nearest Java methods, or its first functions. */
  private List<Integer> callersInTheRuntime(int leaf) {
    boolean java = tree.nearestCaller(leaf, Code::isWrittenJava) != NO_CONTEXT;
    if (Code.isApplication(tree.frame(leaf))) {
      return List.of();
    }
    Predicate<Frame> shown = java ? Code::isWrittenJava : Code::isNamed;
    List<Integer> path = new ArrayList<>();
    for (int node = tree.nearestCaller(leaf, shown);
        node != NO_CONTEXT && !(java && path.size() == FRAMES);
        node = tree.nearestCaller(node, shown)) {
      addUnlessRepeated(path, node, leaf);
    }
    return java ? path : path.subList(Math.max(0, path.size() - NATIVE_FRAMES), path.size());
  }

  private void addUnlessRepeated(List<Integer> path, int node, int leaf) {
    if (tree.nameId(node) != tree.nameId(path.isEmpty() ? leaf : path.get(path.size() - 1))) {
      path.add(node);
    }
  }

  /** A class is named once for a run of its methods, and a long path takes several lines. */
  private List<String> spelled(int leaf) {
    List<String> text = new ArrayList<>();
    String line = endOf(leaf);
    String previous = line;
    for (int node : callersOf(leaf)) {
      String name = Code.shortName(tree.frame(node));
      int dot = tree.frame(node).kind().isJava() ? name.lastIndexOf('.') : -1;
      boolean sameClass = dot > 0 && previous.startsWith(name.substring(0, dot + 1));
      String step = " <- " + (sameClass ? name.substring(dot) : name);
      if (ReportLines.INDENT + line.length() + step.length() > WIDTH) {
        text.add(line);
        line = "  <- " + name;
      } else {
        line += step;
      }
      previous = name;
    }
    text.add(line);
    return text;
  }
}
