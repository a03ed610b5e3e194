package io.stackweave.internal.diagnosis.report;

import io.stackweave.internal.diagnosis.Assessment;
import java.io.IOException;

/** The formats that a diagnosis can be written in. */
public enum DiagnosisFormat {
  TEXT,
  JSON,
  HTML;

  /** Refuses any other, with the ones that there are. */
  public static DiagnosisFormat of(String name) {
    for (DiagnosisFormat format : values()) {
      if (format.name().equalsIgnoreCase(name.strip())) {
        return format;
      }
    }
    throw new IllegalArgumentException(
        "A diagnosis cannot be written as \"" + name + "\"; allowed: text, json, html");
  }

  public void write(Assessment diagnosis, Appendable out) throws IOException {
    switch (this) {
      case TEXT -> DiagnosisText.write(diagnosis, out);
      case JSON -> DiagnosisJson.write(diagnosis, out);
      case HTML -> DiagnosisPage.write(diagnosis, out);
    }
  }
}
