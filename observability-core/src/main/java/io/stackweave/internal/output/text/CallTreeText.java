package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Samples;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.NameTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The report's call tree, without its small branches. Only a fork indents: a frame with no sign
 * before it is called by the one above, and has no figure if it has the same weight.
 */
final class CallTreeText {
  /** In percent. The short tree takes the first that lets it fit a screen. */
  private static final double[] SMALLEST_BRANCHES = {2, 5, 10, 20};

  private static final double SMALLEST_IN_FULL = 0.5;
  private static final int SHORT_ROWS = 32;

  /** A weight of -1 is not shown. */
  private record Row(long weight, String text) {}

  private final NameTree tree;
  private final long[] totals;
  private final boolean full;
  private final ReportLines lines;
  private final Predicate<Frame> leading;
  private final List<Row> rows = new ArrayList<>();

  /** By node, or {@code NO_CONTEXT} for the roots: its callees that are shown. */
  private final Map<Integer, List<Integer>> callees = new HashMap<>();

  CallTreeText(NameTree tree, Samples samples, boolean full, ReportLines lines) {
    this.tree = tree;
    this.totals = tree.totals(samples);
    this.full = full;
    this.lines = lines;
    leading = Code.leading(tree.definitions());
  }

  void write() throws IOException {
    String title = "Call tree, down to 0.5%";
    if (full) {
      prune(SMALLEST_IN_FULL);
    } else {
      for (double percent : SMALLEST_BRANCHES) {
        prune(percent);
        title = "Call tree in short, down to " + (int) percent + "% (the option tree shows more)";
        if (rows.size() <= SHORT_ROWS) {
          break;
        }
      }
    }
    lines.heading(title);
    for (Row row : rows) {
      if (row.weight() < 0) {
        lines.more(row.text());
      } else {
        lines.row(row.weight(), row.text());
      }
    }
  }

  private void prune(double percent) {
    callees.clear();
    rows.clear();
    for (int node = 0; node < totals.length; node++) {
      if (100.0 * totals[node] >= percent * lines.total()) {
        callees.computeIfAbsent(tree.parent(node), unused -> new ArrayList<>()).add(node);
      }
    }
    callees.values().forEach(list -> list.sort(Comparator.comparingLong(node -> -totals[node])));
    calleesOf(NO_CONTEXT).forEach(root -> branch(root, "+ ", "  "));
  }

  private void branch(int top, String firstIndent, String indent) {
    List<Integer> chain = new ArrayList<>();
    int end = top;
    for (; calleesOf(end).size() == 1; end = calleesOf(end).get(0)) {
      if (full || isLandmark(end)) {
        chain.add(end);
      }
    }
    chain.add(end);
    int head = full ? 32 : 2;
    int tail = full ? 32 : 7;
    boolean folds = chain.size() > head + tail + 1;
    Set<Integer> named = new HashSet<>();
    long shown = -1;
    int skipped = 0;
    for (int i = 0; i < chain.size(); i++) {
      int node = chain.get(i);
      // Each method of the application stands once at least, however long the chain is.
      boolean stays = named.add(tree.nameId(node)) && Code.isApplication(tree.frame(node));
      if (folds && i >= head && i < chain.size() - tail && !stays) {
        skipped++;
        continue;
      }
      if (skipped > 0) {
        rows.add(new Row(-1, indent + "... " + Wording.count(skipped, "more frame")));
        skipped = 0;
      }
      String text = (i == 0 ? firstIndent : indent) + tree.frame(node).name();
      rows.add(new Row(totals[node] == shown ? -1 : totals[node], text));
      shown = totals[node];
    }
    List<Integer> forks = calleesOf(end);
    for (int i = 0; i < forks.size(); i++) {
      branch(forks.get(i), indent + "+ ", indent + (i + 1 < forks.size() ? "| " : "  "));
    }
  }

  /** In short, only roots, the application's methods and their calls lead to a fork. */
  private boolean isLandmark(int node) {
    int parent = tree.parent(node);
    return parent == NO_CONTEXT
        || leading.test(tree.frame(node))
        || (Code.isWrittenJava(tree.frame(node)) && leading.test(tree.frame(parent)));
  }

  private List<Integer> calleesOf(int node) {
    return callees.getOrDefault(node, List.of());
  }
}
