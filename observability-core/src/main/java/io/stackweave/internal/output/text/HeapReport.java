package io.stackweave.internal.output.text;

import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.heap.HeapSummary;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The text of a capture of retained sizes. It begins with the answer. */
public final class HeapReport {
  private static final int CLASSES = 20;

  private final HeapSummary summary;
  private final Appendable out;

  private HeapReport(HeapSummary summary, Appendable out) {
    this.summary = summary;
    this.out = out;
  }

  /** Whether this report fits a recording. A slice of one gets a profile's report. */
  public static boolean suits(Recording recording) {
    return !recording.header().isPart() && HeapSummary.of(recording).isPresent();
  }

  public static void write(Recording recording, Appendable out) throws IOException {
    HeapReport report = new HeapReport(HeapSummary.of(recording).orElseThrow(), out);
    report.line(report.summary.lead() + ".");
    if (!Wording.origin(recording.header()).isEmpty()) {
      report.line("# " + String.join(", ", Wording.origin(recording.header())));
    }
    if (!recording.header().reason().isEmpty()) {
      report.line("# Reason: " + recording.header().reason());
    }
    for (String note : recording.header().notes()) {
      if (!note.startsWith(HeapSummary.GARBAGE)) {
        report.line("# " + note);
      }
    }
    report.totals();
    report.holders();
    report.duplicates();
    report.classes();
  }

  private void totals() throws IOException {
    HeapSummary.Totals totals = summary.totals();
    if (totals.pauseNanos() > 0) {
      line("# The application stood still for " + Wording.time(totals.pauseNanos()) + ".");
    }
    heading("The heap, with " + Wording.count(totals.objects(), "object"));
    row(totals.reachableBytes(), "reachable");
    rowIfAny(totals.softBytes(), "kept only by soft references");
    rowIfAny(totals.finalizerBytes(), "kept only for finalizers");
    rowIfAny(totals.garbageBytes(), "garbage and unused allocation buffers, in no stack");
    rowIfAny(
        totals.nativeBytes(), "outside the heap, in direct buffers; counted with their holders");
  }

  private void holders() throws IOException {
    heading("Largest holders");
    for (HeapSummary.Holder holder : summary.holders()) {
      line("  " + holder.sentence());
      path(holder.path());
    }
  }

  private void duplicates() throws IOException {
    heading(
        "Class loaders: "
            + String.format(Locale.ROOT, "%,d", summary.totals().loaders())
            + (summary.duplicates().isEmpty()
                ? ", with no duplicates"
                : ", with these duplicates"));
    for (HeapSummary.Duplicate one : summary.duplicates()) {
      row(
          one.bytes(),
          String.format(
              Locale.ROOT,
              "%,d %s with the class %s, kept by %s",
              one.count(),
              one.loader(),
              one.example(),
              one.root()));
      path(one.path());
    }
  }

  private void classes() throws IOException {
    HeapSummary.Totals totals = summary.totals();
    long objects = totals.objects();
    long bytes = totals.reachableBytes() + totals.softBytes() + totals.finalizerBytes();
    heading("Classes, by their objects' own size");
    for (HeapSummary.ClassCount one : summary.classes().stream().limit(CLASSES).toList()) {
      row(one.bytes(), String.format(Locale.ROOT, "%,13d  %s", one.objects(), one.name()));
      objects -= one.objects();
      bytes -= one.bytes();
    }
    rowIfAny(bytes, String.format(Locale.ROOT, "%,13d  of other classes", objects));
  }

  private void path(List<String> frames) throws IOException {
    if (!frames.isEmpty()) {
      line("      " + String.join(" > ", frames));
    }
  }

  private void heading(String text) throws IOException {
    line("");
    line(text);
  }

  private void rowIfAny(long bytes, String text) throws IOException {
    if (bytes > 0) {
      row(bytes, text);
    }
  }

  private void row(long bytes, String text) throws IOException {
    line(String.format(Locale.ROOT, "  %8s  %s", Wording.size(bytes), text));
  }

  private void line(String text) throws IOException {
    out.append(Names.oneLine(text)).append('\n');
  }
}
