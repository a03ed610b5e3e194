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
 * <p>A format is its name, with options after it, as in {@code collapsed threads}. Every format
 * takes a part of the capture: {@code html from=5s to=7s thread=http-*}.
 */
public interface Capture {
  long id();

  Event event();

  Instant start();

  Duration duration();

  /** The time between samples; zero for a snapshot, and for an event that counts bytes. */
  Duration interval();

  /** The mean number of bytes between samples; 0 for an event that does not count bytes. */
  default long intervalBytes() {
    return 0;
  }

  /** The number of events between samples; 0 unless the event is one of the kernel's counters. */
  default long intervalEvents() {
    return 0;
  }

  /** The sum of all counts, in the event's {@link Event#unit() unit}. */
  long count();

  /** How much has no recorded stack, in the same unit. */
  long lost();

  /** Why the capture was taken, or empty. */
  String reason();

  /** What a reader should know about this capture's limits. */
  List<String> notes();

  /** Only the samples that were taken under one trace, whose id is 32 hexadecimal digits. */
  Capture forTrace(String traceId);

  /**
   * The capture as {@code text}, {@code collapsed}, {@code json}, {@code speedscope} or {@code
   * html}.
   */
  String render(String format);

  /**
   * The capture in one of those formats, or as {@code jfr}, {@code pprof}, {@code otlp} or a zip of
   * {@code otf2}.
   */
  byte[] toBytes(String format);

  /**
   * Writes a new file, whole or not at all, in a directory, and returns its path: for OTF2, the
   * anchor file's.
   */
  Path save(String format, Path directory) throws IOException;
}
