package io.stackweave.internal.output.text;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes a profile for a terminal: its hottest methods, threads, traces and stacks. */
public final class ProfileTable {
  private static final int METHODS = 30;
  private static final int ROWS = 10;
  private static final int STACKS = 10;

  /** A deeper stack shows half of this many frames from each of its ends. */
  private static final int FRAMES = 64;

  private final Recording recording;
  private final NameTree tree;
  private final long total;
  private final Appendable out;

  private ProfileTable(Recording recording, Appendable out) {
    this.recording = recording;
    this.tree = new NameTree(recording);
    this.total = recording.samples().totalWeight();
    this.out = out;
  }

  public static void write(Recording recording, Appendable out) throws IOException {
    ProfileTable table = new ProfileTable(recording, out);
    table.line(
        Wording.title(recording.header()) + ": " + String.join(", ", Wording.facts(recording)));
    for (String remark : Wording.remarks(recording)) {
      table.line("# " + remark);
    }
    if (table.total == 0) {
      table.line("No samples: " + table.whyEmpty());
      return;
    }
    int[] leaves = Tally.heaviestFirst(table.tree.size(), table.tree::self);
    table.methods(leaves);
    table.threadsAndTraces();
    table.stacks(leaves);
  }

  private void methods(int[] leaves) throws IOException {
    long[] self = new long[tree.names().size()];
    long[] withCallees = new long[self.length];
    int[] countedFor = new int[self.length];
    Arrays.fill(countedFor, -1);
    for (int leaf : leaves) {
      self[tree.nameId(leaf)] += tree.self(leaf);
      for (int node = leaf; node >= 0; node = tree.parent(node)) {
        int name = tree.nameId(node);
        if (countedFor[name] != leaf) { // A method that recurses counts once.
          countedFor[name] = leaf;
          withCallees[name] += tree.self(leaf);
        }
      }
    }
    String[] kinds = kinds();
    int[] hottest = Tally.heaviestFirst(self.length, name -> self[name]);
    heading("methods", METHODS, hottest.length);
    row("%9s %7s %9s %7s  %-6s  %s", "self", "", "total", "", "kind", "method");
    for (int name : Arrays.copyOf(hottest, Math.min(METHODS, hottest.length))) {
      row(
          "%9s %7s %9s %7s  %-6s  %s",
          cell(self[name]),
          share(self[name]),
          cell(withCallees[name]),
          share(withCallees[name]),
          kinds[name],
          tree.names().get(name));
    }
  }

  private String[] kinds() {
    String[] kinds = new String[tree.names().size()];
    tree.forEachSource(
        (node, frame, weight) ->
            kinds[tree.nameId(node)] = frame.kind().isJava() ? "java" : frame.kind().toString());
    return kinds;
  }

  private void threadsAndTraces() throws IOException {
    List<Location> locations = recording.definitions().locations();
    long[] byLocation = new long[locations.size()];
    Map<SpanLink, Long> spans = new HashMap<>();
    Map<String, Long> virtualThreads = new HashMap<>();
    for (Sample sample : recording.samples()) {
      byLocation[sample.location()] += sample.weight();
      if (sample.span() != null) {
        spans.merge(sample.span(), sample.weight(), Long::sum);
      }
      if (sample.virtualThreadId() != 0) {
        virtualThreads.merge("#" + sample.virtualThreadId(), sample.weight(), Long::sum);
      }
    }
    Map<String, Long> threads = new HashMap<>();
    for (int id = 0; id < byLocation.length; id++) {
      if (byLocation[id] > 0) {
        Location thread = locations.get(id);
        threads.merge('"' + thread.name() + "\" tid=" + thread.tid(), byLocation[id], Long::sum);
      }
    }
    Map<String, Long> spanNames = new HashMap<>();
    spans.forEach(
        (span, weight) ->
            spanNames.put("trace=" + span.traceId() + " span=" + span.spanId(), weight));
    ranking("threads", threads);
    ranking("virtual threads", virtualThreads);
    ranking("spans", spanNames);
  }

  private void ranking(String what, Map<String, Long> weights) throws IOException {
    if (weights.isEmpty()) {
      return;
    }
    heading(what, ROWS, weights.size());
    Comparator<Map.Entry<String, Long>> heaviestFirst =
        Map.Entry.<String, Long>comparingByValue()
            .reversed()
            .thenComparing(Map.Entry.comparingByKey());
    for (var entry : weights.entrySet().stream().sorted(heaviestFirst).limit(ROWS).toList()) {
      row("%9s %7s  %s", cell(entry.getValue()), share(entry.getValue()), entry.getKey());
    }
  }

  private void stacks(int[] leaves) throws IOException {
    heading("stacks", STACKS, leaves.length);
    for (int leaf : Arrays.copyOf(leaves, Math.min(STACKS, leaves.length))) {
      int[] path = tree.path(leaf);
      if (leaf != leaves[0]) {
        line("");
      }
      row("%9s %7s  %s", cell(tree.self(leaf)), share(tree.self(leaf)), tree.names().get(path[0]));
      for (int i = 1; i < path.length; i++) {
        if (i < FRAMES / 2 || i >= path.length - FRAMES / 2) {
          row("%19s%s", "", tree.names().get(path[i]));
        } else if (i == FRAMES / 2) {
          row("%19s... %s", "", Wording.count(path.length - FRAMES, "more frame"));
        }
      }
    }
  }

  private void heading(String what, int limit, int count) throws IOException {
    line("");
    line("Hottest " + what + (count > limit ? " (" + limit + " of " + count + ")" : ""));
  }

  private String whyEmpty() {
    return switch (recording.header().event().unit()) {
      case THREADS, INTERVALS ->
          "no chosen thread ran, or the profile was shorter than its interval.";
      case BYTES -> "the chosen threads took or kept less memory than about one interval.";
      case NANOSECONDS -> "no chosen thread was seen waiting for a lock.";
    };
  }

  private String cell(long weight) {
    Event event = recording.header().event();
    return event.unit() == Unit.INTERVALS ? Long.toString(weight) : Wording.amount(event, weight);
  }

  private String share(long weight) {
    return String.format(Locale.ROOT, "%.1f%%", 100.0 * weight / total);
  }

  private void row(String format, Object... cells) throws IOException {
    line(String.format(Locale.ROOT, format, cells));
  }

  private void line(String text) throws IOException {
    out.append(Names.oneLine(text)).append('\n');
  }
}
