package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.FunctionWeights;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;

/** The report's table of the functions that samples end in, each with who called it. */
final class HotFunctions {
  private static final int ROWS = 8;

  /** A caller with less of a function's samples than this is shown with its share. */
  private static final double NEARLY_ALL = 0.95;

  private final NameTree tree;
  private final Tally leaves;
  private final ReportLines lines;

  HotFunctions(NameTree tree, Tally leaves, ReportLines lines) {
    this.tree = tree;
    this.leaves = leaves;
    this.lines = lines;
  }

  void write() throws IOException {
    FunctionWeights weights = FunctionWeights.of(tree, leaves);
    int[] hottest = Tally.heaviestFirst(tree.names().size(), name -> weights.self()[name]);
    lines.heading("Hottest functions", ROWS, hottest.length);
    lines.line("     self            total  function <- nearest Java caller");
    for (int name : Arrays.copyOf(hottest, Math.min(ROWS, hottest.length))) {
      long self = weights.self()[name];
      String total = lines.share(weights.total()[name]);
      String function = tree.names().get(name);
      lines.row(
          self, String.format(Locale.ROOT, "%7s  %s%s", total, function, callers(name, self)));
    }
  }

  /** The commonest callers of a function, in the samples that end in it. */
  private String callers(int name, long self) {
    Tally callers = new Tally();
    for (int entry = 0; entry < leaves.size(); entry++) {
      int leaf = leaves.second(entry);
      if (tree.nameId(leaf) == name) {
        int java = tree.nearestCaller(leaf, other -> isJavaOtherThan(other, tree.frame(leaf)));
        int named = Code.isNamed(tree.frame(leaf)) ? java : tree.nearestCaller(leaf, Code::isNamed);
        callers.add(named == java ? -1 : nameOf(named), nameOf(java), leaves.weight(entry));
      }
    }
    int most = callers.heaviestFirst()[0];
    String text = spelled(" in ", callers.first(most)) + spelled(" <- ", callers.second(most));
    long weight = callers.weight(most);
    return text.isEmpty() || weight >= NEARLY_ALL * self
        ? text
        : text + " (" + Math.round(100.0 * weight / self) + "% of it)";
  }

  private static boolean isJavaOtherThan(Frame caller, Frame leaf) {
    return Code.isWrittenJava(caller) && !caller.name().equals(leaf.name());
  }

  private int nameOf(int node) {
    return node == NO_CONTEXT ? -1 : tree.nameId(node);
  }

  private String spelled(String before, int name) {
    return name < 0 ? "" : before + tree.names().get(name);
  }
}
