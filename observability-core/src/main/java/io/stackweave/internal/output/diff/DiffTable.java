package io.stackweave.internal.output.diff;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.FunctionWeights;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Plumbing;
import io.stackweave.internal.output.analysis.Tally;
import io.stackweave.internal.output.text.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A comparison for a terminal: the functions that grew and shrank. */
public final class DiffTable {
  private static final double SMALLEST_SHOWN = 0.05;

  private record Row(String name, double before, double after, boolean noise) {
    double change() {
      return after - before;
    }
  }

  private final Comparison comparison;
  private final boolean total;
  private final List<Row> rows = new ArrayList<>();
  private double gapsBefore;
  private double gapsAfter;

  /** With {@code total}, a function counts with all that it calls. */
  public DiffTable(Comparison comparison, boolean total) {
    this.comparison = comparison;
    this.total = total;
    Recording both = comparison.merged();
    Plumbing plumbing = new Plumbing(both.definitions());
    NameTree tree = new NameTree(both.definitions(), plumbing::isAbove);
    Tally[] leaves = {new Tally(), new Tally()};
    for (Sample sample : both.samples()) {
      if (!plumbing.endsAt(sample.context())) {
        leaves[sample.location()].add(0, tree.nodeOf(sample.context()), sample.weight());
      }
    }
    FunctionWeights before = FunctionWeights.of(tree, leaves[0]);
    FunctionWeights after = FunctionWeights.of(tree, leaves[1]);
    for (int id = 0; id < tree.names().size(); id++) {
      String name = tree.names().get(id);
      if (name.startsWith("[gap: ")) {
        gapsBefore += before.self()[id] * comparison.before().scale();
        gapsAfter += after.self()[id] * comparison.after().scale();
      } else if (total) {
        rows.add(row(name, before.total()[id], after.total()[id]));
      } else {
        rows.add(row(name, before.self()[id], after.self()[id]));
      }
    }
    rows.removeIf(row -> Math.abs(row.change()) < SMALLEST_SHOWN);
    rows.sort(
        Comparator.comparing(Row::noise)
            .thenComparingDouble(row -> -Math.abs(row.change()))
            .thenComparing(Row::name));
  }

  /** With at most so many rows in each of its two parts. */
  public String text(int limit) {
    String sections =
        section("Grew", rows.stream().filter(row -> row.change() > 0).toList(), limit)
            + section("Shrank", rows.stream().filter(row -> row.change() < 0).toList(), limit);
    return comparison.measure()
        + (total ? ", in each method and all that it calls\n" : ", in each method itself\n")
        + summary("before", comparison.before())
        + summary("after", comparison.after())
        + (gapsBefore + gapsAfter == 0
            ? ""
            : String.format(
                Locale.ROOT,
                "# Stacks that end in a gap have no row: %.1f before, %.1f after\n",
                gapsBefore,
                gapsAfter))
        + sections
        + (sections.contains("\n~") ? "\n~ marks a change that is within sampling noise\n" : "");
  }

  private Row row(String name, long before, long after) {
    return new Row(
        name,
        before * comparison.before().scale(),
        after * comparison.after().scale(),
        comparison.isNoise(before, after));
  }

  private String summary(String label, Comparison.Side side) {
    String[] parts = comparison.summary(side).split(" ", 2);
    StringBuilder text = new StringBuilder("%-6s %9s %s\n".formatted(label, parts[0], parts[1]));
    side.notes().forEach(note -> text.append("  # ").append(Names.oneLine(note)).append('\n'));
    return text.toString();
  }

  private static String section(String title, List<Row> rows, int limit) {
    if (rows.isEmpty()) {
      return "\n" + title + ": nothing\n";
    }
    StringBuilder text = new StringBuilder("\n" + title + "\n   change    before     after\n");
    for (Row row : rows.subList(0, Math.min(limit, rows.size()))) {
      text.append(
          String.format(
              Locale.ROOT,
              "%s%+8.1f %9.1f %9.1f  %s\n",
              row.noise() ? "~" : " ",
              row.change(),
              row.before(),
              row.after(),
              Names.oneLine(row.name())));
    }
    return text + (rows.size() > limit ? "   and " + (rows.size() - limit) + " more\n" : "");
  }
}
