#!/usr/bin/env bash
# Installs, from conda-forge, the JDKs that child JVMs run on and that this machine lacks.
set -euo pipefail

cache="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave"
for release in 17 21 25; do
  grep -qs "JAVA_VERSION=\"$release\b" /usr/lib/jvm/*/release "$cache/jdk$release/lib/jvm/release" ||
    micromamba create --yes --quiet --prefix "$cache/jdk$release" --channel conda-forge "openjdk=$release"
done
