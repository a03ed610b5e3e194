package io.stackweave.internal.output;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The formats that a capture can be written in. */
public enum OutputFormat {
  TEXT("text/plain; charset=utf-8", List.of("txt", "text"), List.of("grouped", "tree")),
  COLLAPSED("text/plain; charset=utf-8", List.of("collapsed", "folded"), List.of("threads")),
  JSON("application/json", List.of("json"), List.of()),
  HTML("text/html; charset=utf-8", List.of("html", "htm"), List.of("threads")),
  PPROF("application/octet-stream", List.of("pb.gz", "pprof", "pprof.gz"), List.of()),
  OTLP("application/x-protobuf", List.of("otlp", "otlp.pb"), List.of()),
  OTF2("application/zip", List.of("otf2.zip", "otf2", "zip"), List.of("enter-leave")),
  JFR("application/octet-stream", List.of("jfr"), List.of()),
  SPEEDSCOPE("application/json", List.of("speedscope.json", "speedscope"), List.of());

  private final String contentType;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> extensions;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<String> options;

  OutputFormat(String contentType, List<String> extensions, List<String> options) {
    this.contentType = contentType;
    this.extensions = extensions;
    this.options = options;
  }

  /** The format that a request such as {@code collapsed threads} names. Checks the options too. */
  public static OutputFormat of(String request) {
    return FormatRequest.parse(request).format();
  }

  /** The format that a file's extension stands for, in any letter case. */
  public static Optional<OutputFormat> forFileName(String name) {
    String lower = name.strip().toLowerCase(Locale.ROOT);
    return Stream.of(values())
        .filter(format -> format.extensions.stream().anyMatch(end -> lower.endsWith("." + end)))
        // Of two that fit, the later is the more exact: .speedscope.json, not .json.
        .reduce((earlier, later) -> later);
  }

  /** Every extension that {@link #forFileName} knows, for a message. */
  public static String knownExtensions() {
    return Stream.of(values())
        .flatMap(format -> format.extensions.stream())
        .collect(Collectors.joining(", .", ".", ""));
  }

  /** The media type of the format's bytes. */
  public String contentType() {
    return contentType;
  }

  /** The extension, without its dot, for a file that holds the format's bytes. */
  public String extension() {
    return extensions.get(0);
  }

  /** Whether the bytes are UTF-8 text. */
  public boolean isText() {
    return this == TEXT || this == COLLAPSED || this == JSON || this == HTML || this == SPEEDSCOPE;
  }

  List<String> options() {
    return options;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
