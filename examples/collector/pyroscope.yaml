# Forwards profiles to Pyroscope 2.1 or later. Run with:
#   PYROSCOPE_URL=http://pyroscope:4040 otelcol --config pyroscope.yaml --feature-gates=service.profilesSupport
# Give the JVMs STACKWEAVE_EXPORT_RESOURCE_ON_SAMPLES=true: Pyroscope 2.2 cannot read a resource in the form
# in which collectors from v0.161.0 on pass it.
# There is no batch processor: it does not take profiles, and Pyroscope limits a profile's size.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:4317
      http:
        endpoint: 127.0.0.1:4318
exporters:
  # Over HTTP, the collector tries again when Pyroscope is at its rate limit. Over gRPC it drops the profile.
  otlp_http/pyroscope:
    endpoint: ${env:PYROSCOPE_URL:-http://localhost:4040}
    sending_queue:
      # One at a time, so that what queued up in an outage does not arrive all at once.
      num_consumers: 1
    retry_on_failure:
      initial_interval: 1s
service:
  telemetry:
    metrics:
      level: none
  pipelines:
    profiles:
      receivers: [otlp]
      exporters: [otlp_http/pyroscope]
