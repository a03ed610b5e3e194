#!/usr/bin/env bash
# Installs geckodriver, which drives Firefox in the tests of the pages. Debian does not package it.
set -euo pipefail

cache="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave"
[ ! -x "$cache/bin/geckodriver" ] || exit 0

micromamba create --yes --quiet --prefix "$cache/geckodriver" --channel conda-forge geckodriver
mkdir -p "$cache/bin"
ln -sf ../geckodriver/bin/geckodriver "$cache/bin/geckodriver"
