package io.stackweave.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.stackweave.Event;
import io.stackweave.internal.definitions.Header;
import io.stackweave.internal.definitions.Recording;
import io.stackweave.internal.output.dump.ThreadDump;
import io.stackweave.internal.output.html.Explorer;
import io.stackweave.internal.output.html.ThreadView;
import io.stackweave.internal.output.jfr.JfrWriter;
import io.stackweave.internal.output.otf2.ArchiveFiles;
import io.stackweave.internal.output.otf2.ArchiveWriter;
import io.stackweave.internal.output.otlp.OtlpWriter;
import io.stackweave.internal.output.pprof.PprofWriter;
import io.stackweave.internal.output.text.CollapsedWriter;
import io.stackweave.internal.output.text.HeapReport;
import io.stackweave.internal.output.text.JsonWriter;
import io.stackweave.internal.output.text.ProfileReport;
import io.stackweave.internal.output.text.SpeedscopeWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Writes a recording in a format, such as {@code collapsed threads}, to a stream or a file. */
public final class Outputs {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Outputs() {}

  /** Streams the format's bytes, and leaves the stream flushed and open. OTF2 comes as a zip. */
  public static void write(Recording recording, String format, OutputStream out)
      throws IOException {
    FormatRequest request = FormatRequest.parse(format);
    write(request.select(recording), recording, request, out);
  }

  private static void write(
      Recording recording, Recording whole, FormatRequest request, OutputStream out)
      throws IOException {
    boolean snapshot = recording.header().event() == Event.SNAPSHOT;
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    switch (request.format()) {
      case TEXT -> {
        if (snapshot) {
          ThreadDump.write(recording, request.has("grouped"), text);
        } else if (HeapReport.suits(recording) && !request.has("tree")) {
          HeapReport.write(recording, text);
        } else {
          ProfileReport.write(recording, request.has("tree"), request.slice().focus(), text);
        }
      }
      case PPROF -> PprofWriter.write(recording, out);
      case OTLP -> OtlpWriter.write(recording, out);
      case OTF2 -> archive(recording, request).writeZip(out);
      case COLLAPSED -> CollapsedWriter.write(recording, request.has("threads"), out);
      case JSON -> JsonWriter.write(recording, text);
      case JFR -> JfrWriter.write(recording, out);
      case SPEEDSCOPE -> SpeedscopeWriter.write(recording, text);
      case HTML -> {
        if (snapshot) {
          ThreadView.write(recording, text);
        } else {
          Recording all = request.slice().changes(whole) ? request.settled(whole) : recording;
          Explorer.write(recording, all, request.start(whole), text);
        }
      }
    }
    text.flush();
  }

  /** Writes a file under a new name, and returns its path: for OTF2, the anchor file's. */
  public static Path save(Recording whole, String format, Path directory) throws IOException {
    FormatRequest request = FormatRequest.parse(format);
    Recording recording = request.select(whole);
    if (request.format() == OutputFormat.OTF2) {
      return ArchiveFolders.create(directory, baseName(recording), archive(recording, request));
    }
    return WholeFiles.create(
        directory,
        baseName(recording),
        request.format().extension(),
        out -> write(recording, whole, request, out));
  }

  /**
   * Writes exactly this file, and replaces one that is there. OTF2 becomes an archive with this
   * anchor if the name ends in {@code .otf2}, and otherwise a zip.
   */
  public static void writeFile(Recording whole, String format, Path file) throws IOException {
    FormatRequest request = FormatRequest.parse(format);
    Recording recording = request.select(whole);
    if (request.format() == OutputFormat.OTF2 && ArchiveFiles.isAnchorName(file.toString())) {
      ArchiveFolders.replace(file, archive(recording, request));
    } else {
      WholeFiles.replace(file, out -> write(recording, whole, request, out));
    }
  }

  /** The most heap that streaming a format takes, besides the recording. */
  public static long heapNeeded(Recording recording, String format) {
    return HeapNeeds.of(recording, FormatRequest.parse(format));
  }

  /** A file name without its extension, such as {@code stackweave-4711-cpu-3-20260131-120000}. */
  public static String baseName(Recording recording) {
    Header header = recording.header();
    return String.join(
        "-",
        "stackweave",
        Long.toString(header.pid()),
        header.event().toString(),
        Long.toString(header.id()),
        TIME.format(Instant.EPOCH.plusNanos(header.startNanos())));
  }

  private static ArchiveWriter archive(Recording recording, FormatRequest request) {
    return new ArchiveWriter(recording, request.has("enter-leave"));
  }
}
