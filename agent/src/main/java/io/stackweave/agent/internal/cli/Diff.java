package io.stackweave.agent.internal.cli;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.text.NameTree;
import io.stackweave.internal.output.text.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Compares two captures by method. Profiles are compared as time per second of profile, so their
 * lengths and intervals may differ, and one method's growth does not make the others shrink.
 */
final class Diff {
  /** What a lambda's or another hidden class's name owes to one run of the JVM. */
  private static final Pattern HIDDEN_CLASS_SUFFIX =
      Pattern.compile("(?:(?<=\\$\\$Lambda)\\$\\d+)?[/+.]0x\\p{XDigit}{8,}(?=\\.)");

  private static final double SMALLEST_SHOWN = 0.05;

  private final Recording before;
  private final Recording after;
  private final boolean total;

  private record Row(String name, double before, double after) {
    double change() {
      return after - before;
    }
  }

  Diff(Recording before, Recording after, boolean total) {
    if (before.header().event() != after.header().event()) {
      throw new IllegalArgumentException(
          "Cannot compare "
              + before.header().event()
              + " with "
              + after.header().event()
              + "; give two captures of the same event");
    }
    this.before = before;
    this.after = after;
    this.total = total;
  }

  String table(int limit) {
    Map<String, Double> old = amounts(before);
    Map<String, Double> current = amounts(after);
    Set<String> names = new HashSet<>(old.keySet());
    names.addAll(current.keySet());
    List<Row> rows = new ArrayList<>();
    for (String name : names) {
      rows.add(new Row(name, old.getOrDefault(name, 0.0), current.getOrDefault(name, 0.0)));
    }
    rows.sort(
        Comparator.comparingDouble((Row row) -> -Math.abs(row.change())).thenComparing(Row::name));

    Event event = before.header().event();
    return (event == Event.SNAPSHOT ? "Threads" : "Milliseconds of " + event + " time per second")
        + (total ? ", in each method and all that it calls\n" : ", in each method itself\n")
        + summary("before", before)
        + summary("after", after)
        + section(
            "Grew", rows.stream().filter(row -> row.change() >= SMALLEST_SHOWN).toList(), limit)
        + section(
            "Shrank", rows.stream().filter(row -> row.change() <= -SMALLEST_SHOWN).toList(), limit);
  }

  private Map<String, Double> amounts(Recording recording) {
    NameTree tree = new NameTree(recording);
    List<String> names =
        tree.names().stream()
            .map(name -> HIDDEN_CLASS_SUFFIX.matcher(name).replaceAll(""))
            .toList();
    Map<String, Double> amounts = new HashMap<>();
    for (int leaf = 0; leaf < tree.size(); leaf++) {
      if (tree.self(leaf) > 0) {
        // A set, so that recursion counts once.
        Set<String> credited = new HashSet<>();
        for (int node = leaf; node >= 0; node = total ? tree.parent(node) : -1) {
          credited.add(names.get(tree.nameId(node)));
        }
        double amount = tree.self(leaf) * scale(recording.header());
        credited.forEach(name -> amounts.merge(name, amount, Double::sum));
      }
    }
    return amounts;
  }

  private static double scale(Header header) {
    return header.event() == Event.SNAPSHOT
        ? 1
        : 1000.0 * header.generator().periodNanos() / Math.max(1, header.durationNanos());
  }

  private static String summary(String label, Recording recording) {
    Header header = recording.header();
    long count = recording.samples().totalWeight();
    String all = String.format(Locale.ROOT, "%-6s %9.1f in all", label, count * scale(header));
    return header.event() == Event.SNAPSHOT
        ? all + "\n"
        : String.format(
            Locale.ROOT,
            "%s, from %,d samples in %.1f s, %,d lost\n",
            all,
            count,
            header.durationNanos() / 1e9,
            header.lost());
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
              "%+9.1f %9.1f %9.1f  %s\n",
              row.change(),
              row.before(),
              row.after(),
              Names.oneLine(row.name())));
    }
    return text + (rows.size() > limit ? "   and " + (rows.size() - limit) + " more\n" : "");
  }
}
