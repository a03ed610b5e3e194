package io.stackweave.internal.diagnosis.report;

import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.diagnosis.Assessment;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.output.text.JsonObject;
import java.io.IOException;
import java.time.Instant;

/** For programs. Later releases add kinds and members, and keep the version. */
final class DiagnosisJson {
  private static final int VERSION = 1;

  private DiagnosisJson() {}

  static void write(Assessment diagnosis, Appendable out) throws IOException {
    Header header = diagnosis.header();
    JsonObject json =
        new JsonObject()
            .put("version", VERSION)
            .put("pid", header.pid())
            .put("host", header.host())
            .put("vm", header.vm())
            .put("start", Instant.EPOCH.plusNanos(header.startNanos()).toString())
            .putArray("findings", diagnosis.findings().stream().map(DiagnosisJson::of).toList())
            .putTexts("fine", diagnosis.fine())
            .putTexts("notLookedAt", diagnosis.notLookedAt());
    out.append(json.toString()).append('\n');
  }

  static JsonObject of(Finding finding) {
    return new JsonObject()
        .put("kind", finding.kind().toString())
        .put("severity", finding.severity().toString())
        .put("summary", finding.summary())
        .putTexts("evidence", finding.evidence())
        .putTexts("where", finding.where())
        .put("next", finding.next());
  }
}
