#!/usr/bin/env bash
# Builds the OpenTelemetry Collector that the exporter's tests send to.
set -euo pipefail
cd "$(dirname "$0")/../.."

cache="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave"
manifest=examples/collector/manifest.yaml
if [ ! -x "$cache/bin/otelcol" ] || ! cmp -s "$manifest" "$cache/otelcol-manifest.yaml"; then
  examples/collector/build "$cache/bin/otelcol"
  cp "$manifest" "$cache/otelcol-manifest.yaml"
fi
