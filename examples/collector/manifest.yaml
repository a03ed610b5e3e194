# The smallest collector that receives profiles and traces, and writes them to a file or sends them on.
dist:
  name: otelcol
  description: OpenTelemetry Collector for Stackweave's profiles
  version: 0.165.0
  output_path: ./build
receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
exporters:
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.165.0
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
