# Shared by the scripts that set up, build and test. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${FENCELINE_BUILD_DIR:-$root/_build}

# Installs what is missing from the named lists (build, test, ci, fuzz).
install_packages() {
  local list package wanted=() missing=() as_root=()

  for list in "$@"; do
    mapfile -t -O "${#wanted[@]}" wanted < <(grep -v '^#' "$root/build-aux/packages-$list.txt")
  done

  if ! command -v apt-get >/dev/null; then
    if [ ! -e "$build/build.ninja" ]; then
      echo "This system has no apt. Install its equivalents of these Debian packages:" >&2
      printf '  %s\n' "${wanted[@]}" >&2
    fi
    return
  fi

  for package in "${wanted[@]}"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing: ${missing[*]}" >&2
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Sets up the build directory $1, or updates it, with the Meson options that follow.
configure() {
  local directory=$1
  shift

  if [ -e "$directory/build.ninja" ]; then
    meson configure "$directory" "$@" >/dev/null
  else
    meson setup "$directory" "$root" "$@"
  fi
}
