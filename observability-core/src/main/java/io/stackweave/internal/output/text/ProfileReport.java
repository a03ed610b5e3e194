package io.stackweave.internal.output.text;

import static io.stackweave.internal.definitions.Definitions.NO_CONTEXT;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Definitions;
import io.stackweave.internal.definitions.Frame;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Location;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.Sample;
import io.stackweave.internal.definitions.SpanLink;
import io.stackweave.internal.output.analysis.Code;
import io.stackweave.internal.output.analysis.Focus;
import io.stackweave.internal.output.analysis.IdleThreads;
import io.stackweave.internal.output.analysis.NameTree;
import io.stackweave.internal.output.analysis.Plumbing;
import io.stackweave.internal.output.analysis.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes a profile for a terminal. The first screen has the totals, the application's lines,
 * libraries, functions and paths; threads, spans and a call tree follow.
 */
public final class ProfileReport {
  private static final int LIBRARIES = 4;
  private static final int CALLERS = 8;
  private static final int THREADS = 8;

  private final Recording recording;
  private final ReportLines lines;

  private ProfileReport(Recording recording, Appendable out) {
    this.recording = recording;
    lines = new ReportLines(recording, out);
  }

  /**
   * Streams the report.
   *
   * @param fullTree whether the call tree goes down to small branches
   * @param focus a glob for the function that all the stacks pass through, or empty
   */
  public static void write(Recording recording, boolean fullTree, String focus, Appendable out)
      throws IOException {
    ProfileReport report = new ProfileReport(Queue.without(recording), out);
    report.head(recording);
    List<WaitTable> waits = new ArrayList<>(WaitTable.allOf(recording, IdleThreads.in(recording)));
    long threadsNanos = report.lines.total() * recording.header().generator().periodNanos();
    if (!waits.isEmpty() && waits.get(0).leads(threadsNanos)) {
      waits.remove(0).writeTo(report.lines);
    }
    if (report.lines.total() == 0) {
      report.lines.line(Wording.whyEmpty(recording.header().event()));
      return;
    }
    Definitions definitions = report.recording.definitions();
    Plumbing plumbing = new Plumbing(definitions);
    Focus function = focus.isEmpty() ? null : new Focus(definitions, focus);
    report.firstScreen(new NameTree(definitions, plumbing::isAbove), waits);
    if (function != null) {
      report.callers(function, focus);
    }
    report.threadsAndSpans();
    NameTree tree =
        new NameTree(definitions, function == null ? plumbing::isAbove : function::beginsAt);
    new CallTreeText(tree, report.recording.samples(), fullTree, report.lines).write();
  }

  private void head(Recording withQueues) throws IOException {
    Header header = recording.header();
    lines.line(Wording.title(header) + ": " + String.join(", ", Wording.totals(withQueues)));
    if (!Wording.origin(header).isEmpty()) {
      lines.line("# " + String.join(", ", Wording.origin(header)));
    }
    for (String remark : VitalsWording.before(Wording.remarks(recording), recording)) {
      lines.line("# " + remark);
    }
    if (header.event() == Event.LOCK && !recording.samples().isEmpty()) {
      lines.line(
          recording.showsHolders()
              ? "# These stacks held the locks. The time is how long other threads waited."
              : "# These stacks waited. The option holders shows those that held the locks.");
    }
  }

  private void firstScreen(NameTree tree, List<WaitTable> waits) throws IOException {
    CallingLines.write(recording, lines);
    for (WaitTable table : waits) {
      table.writeTo(lines);
    }
    Tally leaves = tree.leaves(recording.samples());
    Map<String, Long> libraries = new TreeMap<>();
    for (int entry = 0; entry < leaves.size(); entry++) {
      libraries.merge(libraryOf(tree, leaves.second(entry)), leaves.weight(entry), Long::sum);
    }
    lines.ranking("By library", LIBRARIES, libraries, name -> name);
    new HotFunctions(tree, leaves, lines).write();
    new HotPaths(tree, leaves, recording.header().event(), lines).write();
  }

  private static String libraryOf(NameTree tree, int leaf) {
    for (int node = leaf; node != NO_CONTEXT; node = tree.parent(node)) {
      String library = Code.library(tree.frame(node));
      if (!library.isEmpty()) {
        return library;
      }
    }
    return "unknown";
  }

  private void callers(Focus function, String glob) throws IOException {
    Definitions definitions = recording.definitions();
    Map<String, Long> callers = new TreeMap<>();
    for (Sample sample : recording.samples()) {
      int at = sample.context();
      while (at != NO_CONTEXT && (function.covers(at) || isGlue(definitions.frame(at)))) {
        at = definitions.parent(at);
      }
      String caller = at == NO_CONTEXT ? "(no caller)" : Names.withLine(definitions.frame(at));
      callers.merge(caller, sample.weight(), Long::sum);
    }
    lines.ranking("Callers of " + glob, CALLERS, callers, name -> name);
  }

  private static boolean isGlue(Frame frame) {
    return frame.kind().isJava() && !Code.isWrittenJava(frame);
  }

  private void threadsAndSpans() throws IOException {
    List<Location> locations = recording.definitions().locations();
    long[] byLocation = new long[locations.size()];
    Map<SpanLink, Long> spans = new LinkedHashMap<>();
    Map<Long, Long> virtualThreads = new LinkedHashMap<>();
    for (Sample sample : recording.samples()) {
      byLocation[sample.location()] += sample.weight();
      if (sample.span() != null) {
        spans.merge(sample.span(), sample.weight(), Long::sum);
      }
      // An archive of the first release knows a virtual thread only by its id.
      if (sample.virtualThreadId() != 0 && !locations.get(sample.location()).isVirtual()) {
        virtualThreads.merge(sample.virtualThreadId(), sample.weight(), Long::sum);
      }
    }
    Map<String, Long> threads = new TreeMap<>();
    for (int id = 0; id < byLocation.length; id++) {
      if (byLocation[id] > 0) {
        Location thread = locations.get(id);
        String detail = thread.isVirtual() ? "virtual" : "tid=" + thread.tid();
        threads.merge('"' + thread.name() + "\" " + detail, byLocation[id], Long::sum);
      }
    }
    lines.ranking("Hottest threads", THREADS, threads, name -> name);
    lines.ranking("Hottest virtual threads", THREADS, virtualThreads, id -> "#" + id);
    lines.ranking(
        "Hottest spans",
        THREADS,
        spans,
        span -> "trace=" + span.traceId() + " span=" + span.spanId());
  }
}
