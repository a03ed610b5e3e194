#!/usr/bin/env bash
# Unpacks a Debian JRE, its debug files and its Zero VM into the cache. Installing them would replace the
# system's JDK, because the packages must have the same version.
set -euo pipefail

target="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave/debug-jre"
[ ! -d "$target" ] || exit 0

mkdir -p "$(dirname "$target")"
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get -q download openjdk-17-jre-headless openjdk-17-dbg openjdk-17-jre-zero
for package in ./*.deb; do
  dpkg-deb --extract "$package" root
done
# The JRE links to its configuration by absolute paths, which would lead out of the copy.
find root -type l -lname '/etc/java-17-openjdk/*' -print0 | while IFS= read -r -d '' link; do
  ln -sfnr "root$(readlink "$link")" "$link"
done
mv root "$target"
