# shellcheck shell=bash
# Sourced by whatever needs other JDKs than the one that builds Stackweave.

jdk_cache="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave"

# Prints the home of a release's JDK, if this machine has one. JAVA24_HOME and its like come first.
find_jdk() {
  local release=$1 override="JAVA${1}_HOME" home
  # The packages of some releases lack the file that says which they are, so the cache goes by name.
  for home in "${!override:-}" "$jdk_cache/jdk$release/lib/jvm" "$jdk_cache/jdk$release"; do
    if [ -n "$home" ] && [ -x "$home/bin/java" ]; then
      echo "$home"
      return
    fi
  done
  for home in /usr/lib/jvm/*; do
    if grep -qsE "^JAVA_VERSION=\"(1\.)?$release\b" "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# Makes sure that find_jdk finds a release.
fetch_jdk() {
  local release=$1
  if find_jdk "$release" >/dev/null; then
    return
  elif [ "$release" -le 25 ]; then
    micromamba create --yes --quiet --prefix "$jdk_cache/jdk$release" --channel conda-forge "openjdk=$release"
  else
    unpack_jdk_from_sid "$release"
  fi
}

# The newest releases are only in Debian's unstable suite, and need its glibc. They are unpacked
# beside it and changed to use it, so nothing is installed on the machine.
unpack_jdk_from_sid() {
  local release=$1 root="$jdk_cache/jdk$1" apt="$jdk_cache/sid" file
  local home libraries
  home="$root/usr/lib/jvm/java-$release-openjdk-$(dpkg --print-architecture)"
  libraries="$root/usr/lib/$(uname -m)-linux-gnu"
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache"
    -o APT::Sandbox::User= -o Acquire::Languages=none)
  mkdir -p "$apt/lists/partial" "$apt/cache" "$root/lib" "$root/debs"
  touch "$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${DEBIAN_MIRROR:-http://deb.debian.org/debian} sid main" \
    >"$apt/sources.list"
  apt-get "${options[@]}" update || return
  (cd "$root/debs" && apt-get "${options[@]}" download "openjdk-$release-jre-headless" \
    "openjdk-$release-jdk-headless" libc6 libstdc++6 libgcc-s1 zlib1g) || return
  for file in "$root"/debs/*.deb; do
    dpkg-deb --extract "$file" "$root"
  done
  rm -r "$root/debs"

  while read -r file; do
    ln -sfn "$root$(readlink "$file")" "$file"
  done < <(find "$home" -type l -lname '/*')
  for file in "$home"/bin/* "$home/lib/jspawnhelper"; do
    patchelf --set-interpreter "$libraries"/ld-linux-*.so.? "$file" || return
    patchelf --force-rpath --set-rpath "$home/lib:$libraries" "$file" || return
  done
  ln -sfn "$home" "$root/lib/jvm"
}
