#!/usr/bin/env bash
# Unpacks the AArch64 machine that the short end-to-end test boots.
set -euo pipefail
"$(dirname "$0")/../../scripts/aarch64/fetch" bookworm
