package io.stackweave.otel;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;

/** Parts of the tests' class path, for child JVMs. */
final class ClassPaths {
  private ClassPaths() {}

  /** What an application that depends on the exporter has: none of the libraries inside it. */
  static String withoutOpenTelemetry() {
    return Pattern.compile(":")
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(
            entry ->
                !entry.matches(".*/(opentelemetry|okhttp|okio|kotlin|protobuf|grpc)-[^/]*\\.jar"))
        .collect(joining(":"));
  }
}
