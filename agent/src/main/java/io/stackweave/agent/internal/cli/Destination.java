package io.stackweave.agent.internal.cli;

import io.stackweave.Unit;
import io.stackweave.agent.internal.cli.terminal.Terminal;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.OutputFormat;
import io.stackweave.internal.output.Outputs;
import io.stackweave.internal.output.WholeFiles;
import io.stackweave.internal.output.text.Wording;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where a result goes, and in which format.
 *
 * @param file null for standard output
 */
public record Destination(@Nullable Path file, String format) {
  static final String FILE_HELP =
      "The file, or - for standard output. Its extension gives the format:"
          + "%ntxt, html, collapsed, json, jfr, otlp,%nspeedscope.json, pb.gz, otf2 or otf2.zip.";
  static final String FORMAT_HELP =
      "text, html, collapsed, json, jfr, speedscope, pprof, otlp or otf2, with any options after"
          + " it, as in \"collapsed threads\".";

  /** Refuses now what would otherwise fail once the profile has been taken. */
  public static Destination of(String name, String format) throws IOException {
    if (name.strip().equals("-")) {
      String chosen = format.isBlank() ? "text" : format;
      if (!OutputFormat.of(chosen).isText() && Terminal.OUTPUT.isPresent()) {
        throw new IllegalArgumentException(
            OutputFormat.of(chosen) + " is not text; name a file, or redirect standard output");
      }
      return new Destination(null, chosen);
    }
    OutputFormat chosen = format.isBlank() ? byExtension(name) : OutputFormat.of(format);
    Path file = UserPaths.of(name);
    checkWritable(file);
    return new Destination(file, format.isBlank() ? chosen.toString() : format);
  }

  /** With one more option of the format, which is checked now. */
  Destination with(String option) {
    String longer = (format + " " + option).strip();
    OutputFormat.of(longer);
    return new Destination(file, longer);
  }

  static void print(String text) throws IOException {
    toStandardOutput(out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
  }

  /** Writes text that is in no format of a capture. */
  interface Text {
    void writeTo(Appendable out) throws IOException;
  }

  void writeText(Text text) throws IOException {
    WholeFiles.Content content =
        out -> {
          Writer writer = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
          text.writeTo(writer);
          writer.flush();
        };
    if (file == null) {
      toStandardOutput(content);
    } else {
      WholeFiles.replace(file, content);
    }
  }

  void write(Recording recording) throws IOException {
    if (file == null) {
      toStandardOutput(out -> Outputs.write(recording, format, out));
    } else {
      Outputs.writeFile(recording, format, file);
    }
  }

  /**
   * Writes a profile, which cannot simply be taken again: if the file cannot be written, or the
   * profile ended before the range that was asked for, it is kept in the temporary folder. Returns
   * a line for the user.
   */
  public String keep(Recording recording) throws IOException {
    try {
      write(recording);
    } catch (IOException | IllegalArgumentException e) {
      if (file == null && e instanceof IOException) {
        throw e;
      }
      Path kept = Files.createTempFile("stackweave-", ".otf2.zip");
      Outputs.writeFile(recording, "otf2", kept);
      throw new IOException(
          e.getMessage() + "\nThe profile is kept in " + kept + "; the convert command reads it",
          e);
    }
    Header header = recording.header();
    return String.format(
        Locale.ROOT,
        "Wrote %s: %s in %.1f s, %s lost",
        file == null ? "the profile" : file,
        amount(header, recording.count(), " samples"),
        header.durationNanos() / 1e9,
        amount(header, header.lost(), ""));
  }

  private static String amount(Header header, long weight, String noun) {
    return header.event().unit() == Unit.INTERVALS
        ? String.format(Locale.ROOT, "%,d%s", weight, noun)
        : Wording.amount(header.event(), weight);
  }

  /** Not through System.out, which hides a full disk. */
  private static void toStandardOutput(WholeFiles.Content content) throws IOException {
    OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    content.writeTo(out);
    out.flush();
  }

  private static OutputFormat byExtension(String name) {
    return OutputFormat.forFileName(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Cannot tell the format of \""
                        + name
                        + "\"; give --format, or end the name in one of: "
                        + OutputFormat.knownExtensions()));
  }

  private static void checkWritable(Path file) throws IOException {
    Path folder = file.toAbsolutePath().getParent();
    boolean device = Files.exists(file) && !Files.isRegularFile(file);
    if (folder == null || Files.isDirectory(file)) {
      throw new IOException("Cannot write " + file + ": it is a folder; name a file");
    }
    if (!Files.isDirectory(folder)) {
      throw new IOException("Cannot write " + file + ": its folder does not exist; create it");
    }
    if (!Files.isWritable(device ? file : folder)) {
      throw new IOException("Cannot write " + file + ": permission denied; choose another place");
    }
  }
}
