package io.stackweave.internal.diagnosis.report;

import io.stackweave.Diagnosis;
import io.stackweave.internal.diagnosis.Assessment;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.Outputs;
import io.stackweave.internal.output.WholeFiles;
import io.stackweave.internal.output.text.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** An assessment behind the public interface. */
public record RenderedDiagnosis(Assessment assessment) implements Diagnosis {
  @Override
  public boolean healthy() {
    return assessment.troubles().isEmpty();
  }

  @Override
  public String headline() {
    return Names.oneLine(assessment.headline());
  }

  @Override
  public String render(String format) {
    StringBuilder text = new StringBuilder();
    try {
      DiagnosisFormat.of(format).write(assessment, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  @Override
  public Path save(String format, Path directory) throws IOException {
    byte[] bytes = render(format).getBytes(StandardCharsets.UTF_8);
    String name = Outputs.baseName(assessment.captures().get(0)).replace("snapshot", "diagnosis");
    return WholeFiles.create(
        directory, name, OutputFormat.of(format).extension(), out -> out.write(bytes));
  }
}
