package io.stackweave;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A finished capture. Immutable. Not meant to be implemented outside Stackweave: later releases add
 * methods.
 *
 * <p>A format is its name, with options after it, as in {@code collapsed threads}.
 */
public interface Capture {
  long id();

  Event event();

  Instant start();

  Duration duration();

  /** The time that one count stands for; zero for a snapshot. */
  Duration interval();

  /** The sum of all counts: intervals for a profile, threads for a snapshot. */
  long count();

  /** The intervals for which no stack was recorded. */
  long lost();

  /** Why the capture was taken, or empty. */
  String reason();

  /** What a reader should know about this capture's limits. */
  List<String> notes();

  /** Only the samples that were taken under one trace, whose id is 32 hexadecimal digits. */
  Capture forTrace(String traceId);

  /** The capture as {@code text}, {@code collapsed}, {@code json} or {@code html}. */
  String render(String format);

  /**
   * The capture in one of those formats, or as {@code pprof}, {@code otlp} or a zip of {@code
   * otf2}.
   */
  byte[] toBytes(String format);

  /**
   * Writes a new file, whole or not at all, in a directory, and returns its path: for OTF2, the
   * anchor file's.
   */
  Path save(String format, Path directory) throws IOException;
}
