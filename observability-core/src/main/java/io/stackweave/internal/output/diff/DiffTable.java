package io.stackweave.internal.output.diff;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;
import static java.util.stream.Collectors.joining;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.output.analysis.Callers;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.FunctionWeights;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Plumbing;
import io.stackweave.internal.output.analysis.Tally;
import io.stackweave.internal.output.heap.HeapFrames;
import io.stackweave.internal.output.text.Names;
import io.stackweave.internal.output.text.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A comparison for a terminal: the functions that grew and shrank. */
public final class DiffTable {
  private static final double SMALLEST_SHOWN = 0.05;
  private static final int OWN_ROWS = 5;

  private record Row(String name, double before, double after, boolean noise) {
    double change() {
      return after - before;
    }
  }

  private final Comparison comparison;
  private final boolean total, isHeap;
  private final List<Row> rows = new ArrayList<>();
  private final List<Row> ownMethods = new ArrayList<>();
  private double gapsBefore;
  private double gapsAfter;

  /** With {@code total}, a function counts with all that it calls, and a chain has one row. */
  public DiffTable(Comparison comparison, boolean total) {
    this.comparison = comparison;
    this.total = total;
    Recording both = comparison.merged();
    isHeap = both.header().event() == Event.RETAINED;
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
    Frame[] frames = new Frame[tree.names().size()];
    for (int node = 0; node < both.definitions().contextCount(); node++) {
      frames[tree.nameId(node)] = tree.frame(node);
    }
    double[] changes = new double[frames.length];
    for (int id = 0; id < frames.length; id++) {
      String name = tree.names().get(id);
      if (name.startsWith("[gap: ")) {
        gapsBefore += before.self()[id] * comparison.before().scale();
        gapsAfter += after.self()[id] * comparison.after().scale();
      } else if (total) {
        changes[id] = row(name, before.total()[id], after.total()[id]).change();
      } else {
        rows.add(row(name, before.self()[id], after.self()[id]));
      }
    }
    if (total) {
      for (List<Integer> chain : Chains.of(tree, leaves, comparison, changes)) {
        int lead = chain.get(0);
        if (changes[lead] != 0) {
          lead =
              chain.stream().filter(id -> Code.isApplication(frames[id])).findFirst().orElse(lead);
          String name = spelled(chain.stream().map(id -> frames[id]).toList(), chain.indexOf(lead));
          rows.add(row(name, before.total()[lead], after.total()[lead]));
        }
      }
    } else if (isHeap) {
      sumHolders(both);
    } else {
      sumOwnMethods(both);
    }
    rank(rows);
    rank(ownMethods);
  }

  private void rank(List<Row> rows) {
    double smallest = comparison.isPerRequest() ? SMALLEST_SHOWN / 100 : SMALLEST_SHOWN;
    rows.removeIf(row -> Math.abs(row.change()) < smallest);
    rows.sort(
        Comparator.comparing(Row::noise)
            .thenComparingDouble(row -> -Math.abs(row.change()))
            .thenComparing(Row::name));
  }

  /** By method, since a line's number may differ between the two. */
  private void sumOwnMethods(Recording both) {
    Definitions definitions = both.definitions();
    Callers callers = new Callers(definitions, Code::isApplication);
    Map<String, long[]> weights = new HashMap<>();
    for (Sample sample : both.samples()) {
      int caller = callers.of(sample.context());
      if (caller != NO_CONTEXT) {
        int callee = callers.calledBy(caller, sample.context());
        String call =
            definitions.frame(caller).name()
                + (callee == NO_CONTEXT ? "" : " -> " + definitions.frame(callee).name());
        weights.computeIfAbsent(call, unused -> new long[2])[sample.location()] += sample.weight();
      }
    }
    weights.forEach((call, sides) -> ownMethods.add(row(call, sides[0], sides[1])));
  }

  private void sumHolders(Recording both) {
    Map<String, long[]> weights = new HashMap<>();
    for (Sample sample : both.samples()) {
      List<String> path = new ArrayList<>();
      both.definitions().stack(sample.context()).forEach(frame -> path.add(0, frame.name()));
      weights
              .computeIfAbsent(HeapFrames.holderOf(path), unused -> new long[2])[
              sample.location()] +=
          sample.weight();
    }
    weights.forEach((holder, sides) -> ownMethods.add(row(holder, sides[0], sides[1])));
  }

  /** A chain, deepest first, as one row. The application's methods in it are all named. */
  private static String spelled(List<Frame> chain, int lead) {
    StringBuilder text = new StringBuilder(chain.get(lead).name());
    int unnamed = chain.size() - 1;
    Optional<Frame> called =
        chain.subList(0, lead).stream().filter(Code::isWrittenJava).reduce((inner, outer) -> outer);
    if (called.isPresent()) {
      text.append(" -> ").append(Code.shortName(called.get()));
      unnamed--;
    }
    List<String> callers =
        chain.stream().skip(lead + 1L).filter(Code::isApplication).map(Code::shortName).toList();
    if (!callers.isEmpty()) {
      text.append(", from ").append(String.join(" <- ", callers));
      unnamed -= callers.size();
    }
    return text + (unnamed == 0 ? "" : " (with " + Wording.count(unnamed, "more frame") + ")");
  }

  /** With at most so many rows in each of its two parts. */
  public String text(int limit) {
    String sections =
        (ownMethods.isEmpty()
                ? ""
                : section(
                    isHeap ? "By holder" : "By the application's calls",
                    ownMethods,
                    Math.min(limit, OWN_ROWS)))
            + section("Grew", rows.stream().filter(row -> row.change() > 0).toList(), limit)
            + section("Shrank", rows.stream().filter(row -> row.change() < 0).toList(), limit);
    return comparison.measure()
        + scope()
        + summary("before", comparison.before())
        + summary("after", comparison.after())
        + comparison.remarks().stream()
            .map(line -> "# " + Names.oneLine(line) + "\n")
            .collect(joining())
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

  private String scope() {
    if (isHeap) {
      return total ? ", under each field and type\n" : ", by holder and in each type itself\n";
    }
    return total ? ", in each method and all that it calls\n" : ", in each method itself\n";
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

  private String section(String title, List<Row> rows, int limit) {
    if (rows.isEmpty()) {
      return "\n" + title + ": nothing\n";
    }
    StringBuilder text = new StringBuilder("\n" + title + "\n   change    before     after\n");
    for (Row row : rows.subList(0, Math.min(limit, rows.size()))) {
      text.append(
          String.format(
              Locale.ROOT,
              comparison.isPerRequest()
                  ? "%s%+8.3f %9.3f %9.3f  %s\n"
                  : "%s%+8.1f %9.1f %9.1f  %s\n",
              row.noise() ? "~" : " ",
              row.change(),
              row.before(),
              row.after(),
              Names.oneLine(row.name())));
    }
    return text + (rows.size() > limit ? "   and " + (rows.size() - limit) + " more\n" : "");
  }
}
