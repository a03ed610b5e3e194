# shellcheck shell=bash
# Sourced by the scripts that build Stackweave.

# Installs, from the system's packages, whichever build tools are missing, and says so first.
ensure_build_tools() {
  local tool missing=()
  if ! command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac" >/dev/null; then
    echo "No JDK was found. Install JDK 17 or later, and put it on the PATH or in JAVA_HOME." >&2
    return 1
  fi
  # Installing Maven may bring another Java and make it the default, so settle on this one now.
  JAVA_HOME="${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")}"
  export JAVA_HOME PATH="$JAVA_HOME/bin:$PATH"

  for tool in mvn gcc g++ make ld curl tar; do
    command -v "$tool" >/dev/null || missing+=("$tool")
  done
  [ ${#missing[@]} -eq 0 ] || install_tools "${missing[@]}" || return
  ensure_cross_compilers
}

# With these, one jar runs on every processor. Without them, the build says what it leaves out.
ensure_cross_compilers() {
  local header processor tried="${XDG_CACHE_HOME:-$HOME/.cache}/stackweave/tried-cross-compiler"
  [ "${CROSS_COMPILE_PROBE:-yes}" != no ] && command -v apt-get >/dev/null || return 0
  for header in "$(dirname "${BASH_SOURCE[0]}")"/../../observability-core/src/main/c/*/processor.h; do
    processor=$(basename "$(dirname "$header")")
    if [ "$processor" != "$(uname -m)" ] && [ ! -e "$tried-$processor" ] &&
      ! command -v "$processor-linux-gnu-g++" >/dev/null; then
      # It is optional, so it is worth neither a password nor a second attempt.
      [ "$(id -u)" -eq 0 ] || sudo -n true 2>/dev/null || continue
      install_tools "g++-${processor//_/-}-linux-gnu" || { mkdir -p "${tried%/*}" && touch "$tried-$processor"; }
    fi
  done
}

install_tools() {
  local manager tool packages=()
  for manager in apt-get dnf yum zypper pacman ""; do
    command -v "$manager" >/dev/null && break
  done
  if [ -z "$manager" ]; then
    echo "Missing: $*. No known package manager is here; install them and run this again." >&2
    return 1
  fi
  for tool in "$@"; do
    case "$manager:$tool" in
      *:mvn) packages+=(maven) ;;
      *:ld) packages+=(binutils) ;;
      apt-get:gcc) packages+=(gcc libc6-dev) ;;
      dnf:g++ | yum:g++) packages+=(gcc-c++ libstdc++-static) ;;
      zypper:g++) packages+=(gcc-c++) ;;
      pacman:g++) packages+=(gcc) ;;
      *) packages+=("$tool") ;;
    esac
  done

  local as_root=()
  if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "Missing: $*. Install these as root with $manager: ${packages[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Missing: $*. Installing with $manager: ${packages[*]}" >&2
  case "$manager" in
    apt-get)
      "${as_root[@]}" apt-get update -qq
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y \
        -o DPkg::Lock::Timeout=600 --no-install-recommends "${packages[@]}"
      ;;
    pacman) "${as_root[@]}" pacman -S --needed --noconfirm "${packages[@]}" ;;
    *) "${as_root[@]}" "$manager" install -y "${packages[@]}" ;;
  esac >&2
}
