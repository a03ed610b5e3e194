package io.stackweave.internal.diagnosis.report;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.diagnosis.Assessment;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Finding.Exhibit;
import io.stackweave.internal.output.RecordedCapture;
import io.stackweave.internal.output.html.FindingsPage;
import io.stackweave.internal.output.text.JsonObject;
import io.stackweave.internal.output.text.Wording;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One file with the findings, and with the pages of the captures that they link to. */
final class DiagnosisPage {
  private DiagnosisPage() {}

  static void write(Assessment diagnosis, Appendable out) throws IOException {
    List<Recording> captures = diagnosis.captures();
    List<JsonObject> findings = new ArrayList<>();
    for (Finding finding : diagnosis.findings()) {
      List<JsonObject> links = finding.exhibits().stream().map(one -> link(one, captures)).toList();
      findings.add(DiagnosisJson.of(finding).putArray("links", links));
    }
    JsonObject data =
        new JsonObject()
            .put("headline", diagnosis.troubles().isEmpty() ? diagnosis.headline() : "")
            .putArray("findings", findings)
            .putTexts("fine", diagnosis.fine())
            .putTexts("notLookedAt", diagnosis.notLookedAt())
            .putTexts("titles", captures.stream().map(DiagnosisPage::title).toList());
    FindingsPage.write(diagnosis.facts(), data, captures.size(), i -> page(captures.get(i)), out);
  }

  @SuppressWarnings("ReferenceEquality") // To compare recordings would take long.
  private static JsonObject link(Exhibit exhibit, List<Recording> captures) {
    int page = 0;
    while (captures.get(page) != exhibit.recording()) {
      page++;
    }
    boolean isDump = exhibit.recording().header().event() == Event.SNAPSHOT;
    return new JsonObject()
        .put("page", page)
        .put("view", new JsonObject().put(isDump ? "frame" : "q", exhibit.method()));
  }

  private static String title(Recording capture) {
    return Wording.title(capture.header());
  }

  private static String page(Recording capture) {
    return new RecordedCapture(capture).render("html");
  }
}
