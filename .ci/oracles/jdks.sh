#!/usr/bin/env bash
# Installs, from conda-forge, the JDKs that child JVMs run on and that this machine lacks.
set -euo pipefail

# shellcheck source=scripts/lib/jdks.sh
source "$(dirname "$0")/../../scripts/lib/jdks.sh"
for release in 8 11 17 21 24 25; do
  fetch_jdk "$release"
done
