package io.stackweave.internal.output.html;

import io.stackweave.Event;
import io.stackweave.Unit;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Queue;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.definitions.RootSpans;
import io.stackweave.internal.output.analysis.IdleThreads;
import io.stackweave.internal.output.analysis.Interner;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.slice.Slice;
import io.stackweave.internal.output.slice.TimeRange;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.VitalsJson;
import io.stackweave.internal.output.text.VitalsWording;
import io.stackweave.internal.output.text.WaitTable;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Writes the page that shows a profile, or the difference between two. */
public final class Explorer {
  /**
   * How the page begins. Its reader can change the first three.
   *
   * @param slice what was cut from the whole capture before
   * @param carried the options of that slice which the page has no control for
   */
  public record Start(
      boolean threads, boolean holders, boolean idle, Slice slice, String carried) {}

  private Explorer() {}

  /** Takes the samples to show, and the capture that they are a part of. */
  public static void write(Recording recording, Recording whole, Start start, Appendable out)
      throws IOException {
    Header header = recording.header();
    Slice slice = start.slice();
    TimeRange range = slice.range().in(whole);
    Recording threads = Queue.without(recording);
    ProfileData profile = new ProfileData(threads, IdleThreads.in(threads, whole));
    List<WaitTable> waits = WaitTable.allOf(recording, IdleThreads.in(recording, whole));
    boolean named = !slice.threads().isEmpty() || !header.property(Header.THREADS).isEmpty();
    JsonObject data =
        settings(header)
            .put("timed", header.hasTimes() && header.durationNanos() > 0)
            .put("clockNanos", profile.clockNanos())
            .putArray("waits", waits.stream().map(WaitTable::toJson).toList())
            .put("byThread", start.threads())
            .put("holders", start.holders() || recording.showsHolders())
            .put("idle", start.idle() || named)
            .put(
                "slice",
                new JsonObject()
                    .put("fromNanos", range.fromNanos())
                    .put("ends", range.toNanos() < whole.header().durationNanos())
                    .putTexts("threads", slice.threads())
                    .putTexts("waiters", slice.waiters())
                    .put("noIdle", slice.idle() == Slice.Idle.DROPPED)
                    .put("carried", start.carried()));
    Page page = new Page("explorer", out);
    page.begin(
        Wording.title(header),
        header.isPart(),
        Wording.facts(recording),
        Stream.concat(VitalsWording.alerts(recording).stream(), Wording.remarks(recording).stream())
            .toList(),
        data);
    VitalsJson.write(recording, out);
    profile.writeTo(page);
    writeRootSpans(threads, page);
    page.end();
  }

  /** Their names, and for each sample the place of its own among them, from 1; 0 for none. */
  private static void writeRootSpans(Recording recording, Page page) throws IOException {
    RootSpans roots = RootSpans.of(recording.header());
    Interner<String> names = new Interner<>();
    names.idOf("");
    roots.weightsIn(recording).keySet().forEach(names::idOf);
    if (names.values().size() > 1) {
      page.texts("rootSpans", names.values());
      page.array(
          "rootSpanOf",
          recording.samples().size(),
          index -> Integer.toString(names.idOf(roots.nameOf(recording.samples().get(index)))));
    }
  }

  /** A differential flame graph. The two captures take the place of threads. */
  public static void write(Comparison comparison, Appendable out) throws IOException {
    Recording both = comparison.merged();
    List<String> facts = new ArrayList<>(List.of(comparison.measure()));
    List<String> remarks = new ArrayList<>(comparison.remarks());
    JsonObject diff =
        new JsonObject()
            .put("unit", comparison.unit())
            .put("noiseDeviations", Comparison.NOISE_DEVIATIONS);
    List<Comparison.Side> sides = List.of(comparison.before(), comparison.after());
    diff.putArray("scale", sides.stream().map(Comparison.Side::scale).toList());
    diff.putArray("grain", sides.stream().map(Comparison.Side::grain).toList());
    for (int side = 0; side < sides.size(); side++) {
      String label = side == 0 ? "before" : "after";
      facts.add(label + ": " + comparison.summary(sides.get(side)));
      sides.get(side).notes().forEach(note -> remarks.add(note + " (" + label + ")"));
    }
    Page page = new Page("explorer", out);
    String title = Wording.title(both.header()) + ", before and after";
    boolean filtered = sides.stream().anyMatch(side -> side.recording().header().isPart());
    page.begin(title, filtered, facts, remarks, settings(both.header()).put("diff", diff));
    new ProfileData(both, sample -> false).writeTo(page);
    page.end();
  }

  /** What the frame is that ends each stack, in the events that have one. */
  private static String subject(Event event) {
    if (event == Event.LOCK) {
      return "Lock's class";
    }
    if (event == Event.THREAD_LIVE || event == Event.FD_LIVE) {
      return "Kind";
    }
    if (event == Event.ALLOC || event == Event.LIVE) {
      return "Allocated type";
    }
    return event.unit() == Unit.BYTES ? "Allocation call" : "";
  }

  private static JsonObject settings(Header header) {
    return new JsonObject()
        .put("event", header.event().toString())
        .put("unit", header.event().unit().toString())
        .put("nanosPerWeight", header.generator().periodNanos())
        .put("intervalNanos", header.generator().intervalNanos())
        .put("durationNanos", header.durationNanos())
        .put("subject", subject(header.event()))
        .put("whyEmpty", Wording.whyEmpty(header.event()));
  }
}
