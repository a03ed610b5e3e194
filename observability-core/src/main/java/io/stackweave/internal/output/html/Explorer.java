package io.stackweave.internal.output.html;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.diff.Comparison;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes the page that shows a profile, or the difference between two. */
public final class Explorer {
  private static final List<String> SCRIPTS =
      List.of(
          "profile",
          "units",
          "selection",
          "sums",
          "call-tree",
          "timeline",
          "flame-colours",
          "flame-graph",
          "flame-input",
          "tables",
          "panel",
          "explorer");

  private Explorer() {}

  /** The options are how the page begins; its reader can change both. */
  public static void write(Recording recording, boolean threads, boolean holders, Appendable out)
      throws IOException {
    Header header = recording.header();
    ProfileData profile = new ProfileData(recording);
    JsonObject data =
        settings(header)
            .put("timed", header.hasTimes() && header.durationNanos() > 0)
            .put("clockNanos", profile.clockNanos())
            .put("byThread", threads)
            .put("holders", holders || recording.showsHolders());
    Page page = new Page("explorer", SCRIPTS, out);
    page.begin(Wording.title(header), Wording.facts(recording), Wording.remarks(recording), data);
    profile.writeTo(page);
    page.end();
  }

  /** A differential flame graph. The two captures take the place of threads. */
  public static void write(Comparison comparison, Appendable out) throws IOException {
    Recording both = comparison.merged();
    List<String> facts = new ArrayList<>(List.of(comparison.measure()));
    List<String> remarks = new ArrayList<>();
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
    Page page = new Page("explorer", SCRIPTS, out);
    String title = Wording.title(both.header()) + ", before and after";
    page.begin(title, facts, remarks, settings(both.header()).put("diff", diff));
    new ProfileData(both).writeTo(page);
    page.end();
  }

  private static JsonObject settings(Header header) {
    return new JsonObject()
        .put("event", header.event().toString())
        .put("unit", header.event().unit().toString())
        .put("nanosPerWeight", header.generator().periodNanos())
        .put("intervalNanos", header.generator().intervalNanos())
        .put("durationNanos", header.durationNanos())
        .put("whyEmpty", Wording.whyEmpty(header.event()));
  }
}
