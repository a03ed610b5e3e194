package io.stackweave.internal.diagnosis.report;

import io.stackweave.internal.diagnosis.Assessment;
import io.stackweave.internal.diagnosis.finding.Finding;
import io.stackweave.internal.diagnosis.finding.Severity;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;

/** One screen: each finding with its figures and its next step, then what else was looked at. */
final class DiagnosisText {
  private static final int WIDTH = 100;

  private DiagnosisText() {}

  static void write(Assessment diagnosis, Appendable out) throws IOException {
    if (diagnosis.troubles().isEmpty()) {
      out.append(diagnosis.headline()).append("\n\n");
    }
    for (Finding finding : diagnosis.findings()) {
      paragraph(finding.severity() == Severity.NOTE ? "Note: " : "", finding.summary(), out);
      for (String sentence : finding.evidence()) {
        paragraph("  ", sentence, out);
      }
      if (!finding.next().isEmpty()) {
        // On one line, so that it can be copied.
        out.append("  Next: ").append(Names.oneLine(finding.next())).append('\n');
      }
      out.append('\n');
    }
    if (!diagnosis.fine().isEmpty()) {
      paragraph("Looked at and fine: ", String.join(", ", diagnosis.fine()) + ".", out);
    }
    for (String missing : diagnosis.notLookedAt()) {
      paragraph("Not looked at: ", missing, out);
    }
    paragraph("", String.join(", ", diagnosis.facts()) + ".", out);
  }

  private static void paragraph(String start, String text, Appendable out) throws IOException {
    out.append(start);
    int column = start.length();
    String space = "";
    for (String word : Names.oneLine(text).split(" ", -1)) {
      if (!space.isEmpty() && column + 1 + word.length() > WIDTH) {
        space = "\n    ";
        column = 3;
      }
      out.append(space).append(word);
      column += 1 + word.length();
      space = " ";
    }
    out.append('\n');
  }
}
