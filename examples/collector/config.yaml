# Run with: otelcol --config config.yaml --feature-gates=service.profilesSupport
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:4317
      http:
        endpoint: 127.0.0.1:4318
exporters:
  file/profiles:
    path: ./profiles.json
  file/traces:
    path: ./traces.json
service:
  telemetry:
    metrics:
      level: none
  pipelines:
    profiles:
      receivers: [otlp]
      exporters: [file/profiles]
    traces:
      receivers: [otlp]
      exporters: [file/traces]
