#!/usr/bin/env bash
# Builds the OpenTelemetry Collector and pprof, which read what the exporter and the writers make.
set -euo pipefail
cd "$(dirname "$0")/../.."

cache="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave"
manifest=examples/collector/manifest.yaml
if [ ! -x "$cache/bin/otelcol" ] || ! cmp -s "$manifest" "$cache/otelcol-manifest.yaml"; then
  examples/collector/build "$cache/bin/otelcol"
  cp "$manifest" "$cache/otelcol-manifest.yaml"
fi

# Go compiles pprof when it is first used; this keeps that out of a test's deadline.
go tool -n pprof > /dev/null
