/**
 * Sends Stackweave's captures as OpenTelemetry profiles. This is added to the finished jar, and not
 * compiled with the sources, because the libraries that those use are inside it by then.
 */
module stackweave.otel.exporter {
  requires java.logging;
  requires transitive stackweave.observability.core;

  exports io.stackweave.otel;
}
