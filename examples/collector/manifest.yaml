# The smallest collector that receives profiles and traces and writes them to a file.
dist:
  name: otelcol
  description: OpenTelemetry Collector for Stackweave's profiles
  version: 0.165.0
  output_path: ./build
receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
exporters:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
