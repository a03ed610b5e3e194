package io.stackweave.internal.output.text;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.output.waits.Backlog;
import io.stackweave.internal.output.waits.SlowTrace;
import io.stackweave.internal.output.waits.WaitSite;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A section on where requests wait, in the words that the report and the page share. */
public record WaitTable(String title, List<Row> rows) {
  private static final int ROWS = 5;
  private static final int PARTS = 3;

  /** A healthy pool's queue has a task in it now and then. The totals count those. */
  private static final double LEAST_TASKS = 0.05;

  private static final String QUEUES = "Queued tasks, apart from threads' time";
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  /**
   * A time, and what took it.
   *
   * @param method what to look for in the graph, or empty
   * @param details lines to go under it
   */
  public record Row(long nanos, String text, String method, List<String> details) {}

  /** Those that have rows. A CPU profile has only the one by root span. */
  public static List<WaitTable> allOf(Recording recording, Predicate<Sample> idle) {
    if (recording.header().event() != Event.WALL) {
      boolean timed = recording.header().event() == Event.CPU;
      return Stream.of(byRootSpan(recording))
          .filter(table -> timed && !table.rows.isEmpty())
          .toList();
    }
    return Stream.of(
            of(
                QUEUES,
                Backlog.allOf(recording).stream()
                    .filter(queue -> queue.length() >= LEAST_TASKS)
                    .toList(),
                WaitTable::row),
            of(
                "Longest waits",
                WaitSite.allOf(recording, idle),
                site -> row(site, recording.header())),
            of("Slowest traces", SlowTrace.slowestOf(recording, PARTS), WaitTable::row),
            byRootSpan(recording))
        .filter(table -> !table.rows.isEmpty())
        .toList();
  }

  /** A line for each queue in which a snapshot found tasks. */
  public static List<String> queuesOfDump(Recording snapshot) {
    return Backlog.allOf(snapshot).stream().map(WaitTable::lineOf).toList();
  }

  private static String lineOf(Backlog backlog) {
    List<String> tasks =
        backlog.tasks().stream()
            .limit(PARTS)
            .map(task -> String.format(Locale.ROOT, "%,.0f %s", task.length(), task.withLine()))
            .toList();
    return "%s queued in \"%s\", which has %s: %s%s"
        .formatted(
            Wording.count(Math.round(backlog.length()), "task"),
            backlog.pool(),
            Wording.count(backlog.workers().size(), "thread"),
            String.join(", ", tasks),
            backlog.tasks().size() > PARTS ? ", and others" : "");
  }

  /** Whether it belongs before all else: queues that took a twentieth of threads' time or more. */
  boolean leads(long threadsNanos) {
    return title.startsWith(QUEUES) && 20 * rows.get(0).nanos >= threadsNanos;
  }

  void writeTo(ReportLines lines) throws IOException {
    lines.heading(title);
    for (Row row : rows) {
      lines.line(String.format(Locale.ROOT, "%9s  %s", Wording.time(row.nanos), row.text));
      for (String detail : row.details) {
        lines.line(" ".repeat(13) + detail);
      }
    }
  }

  public JsonObject toJson() {
    List<JsonObject> all =
        rows.stream()
            .map(
                row ->
                    new JsonObject()
                        .put("time", Wording.time(row.nanos))
                        .put("text", Names.oneLine(row.text))
                        .put("method", row.method)
                        .putTexts("details", row.details.stream().map(Names::oneLine).toList()))
            .toList();
    return new JsonObject().put("title", title).putArray("rows", all);
  }

  private static WaitTable byRootSpan(Recording recording) {
    long period = recording.header().generator().periodNanos();
    return of(
        "By root span",
        List.copyOf(RootSpans.of(recording.header()).weightsIn(recording).entrySet()),
        name -> new Row(name.getValue() * period, name.getKey(), "", List.of()));
  }

  private static <T> WaitTable of(String title, List<T> all, Function<T, Row> row) {
    return new WaitTable(
        ReportLines.titleOf(title, ROWS, all.size()), all.stream().limit(ROWS).map(row).toList());
  }

  private static Row row(Backlog backlog) {
    List<String> tasks = new ArrayList<>();
    backlog.tasks().stream()
        .limit(PARTS)
        .forEach(task -> tasks.add(Wording.time(task.nanos()) + " to run " + task.withLine()));
    if (backlog.tasks().size() > PARTS) {
      tasks.add("and " + Wording.count(backlog.tasks().size() - PARTS, "more method"));
    }
    String text =
        String.format(
            Locale.ROOT,
            "[queued in %s]: %,.1f tasks on average",
            backlog.pool(),
            backlog.length());
    return new Row(backlog.nanos(), text, backlog.tasks().get(0).method(), tasks);
  }

  private static Row row(WaitSite site, Header header) {
    WaitSite.Wait longest = site.longest();
    int count = site.tail().size();
    String text = Names.withLine(site.caller()) + ": " + Wording.count(count, "wait");
    if (site.throughout()) {
      text += " from the start to the end";
    } else {
      long start = longest.sample().timeNanos();
      text += " of about " + Wording.time(site.tailNanos()) + (count > 1 ? ", the longest" : "");
      text +=
          header.startNanos() == 0
              ? " after " + Wording.time(start)
              : " at " + CLOCK.format(Instant.EPOCH.plusNanos(start));
    }
    List<String> details = new ArrayList<>();
    if (!site.callee().isEmpty()) {
      details.add("in " + site.callee());
    }
    if (site.waits().size() > count) {
      details.add(Wording.count(site.waits().size() - count, "shorter wait") + " too");
    }
    SpanLink span = longest.sample().span();
    if (span != null) {
      details.add("trace=" + span.traceId());
    }
    return new Row(
        longest.nanos(),
        text,
        site.caller().name(),
        details.isEmpty() ? List.of() : List.of(String.join(", ", details)));
  }

  private static Row row(SlowTrace slow) {
    List<String> parts =
        slow.parts().stream()
            .limit(PARTS)
            .map(
                part ->
                    "%s in %s%s, usually %s"
                        .formatted(
                            Wording.time(part.nanos()),
                            part.method(),
                            part.callee().isEmpty() ? "" : " -> " + part.callee(),
                            Wording.time(part.ordinaryNanos())))
            .toList();
    return new Row(
        slow.trace().nanos(),
        "trace="
            + slow.trace().id().traceId()
            + (slow.rootSpan().isEmpty() ? "" : " " + slow.rootSpan())
            + ", usually "
            + Wording.time(slow.ordinaryNanos()),
        slow.parts().isEmpty() ? "" : slow.parts().get(0).method(),
        parts);
  }
}
