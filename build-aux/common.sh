# Shared by the scripts that set up, build and test. Source it; do not run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${FENCELINE_BUILD_DIR:-$root/_build}

. "$root/build-aux/packages.sh"

# Installs the conda-forge packages that follow into the folder $1, unless it has just those.
install_from_conda_forge() {
  local prefix=$1
  shift

  [ "$(cat "$prefix/wanted-packages" 2>/dev/null)" != "$*" ] || return 0
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/wanted-packages"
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

# Prints the value of the Meson option $2 in the build directory $1.
get_option() {
  meson introspect "$1" --buildoptions |
    python3 -c 'import json, sys
print(next(each["value"] for each in json.load(sys.stdin) if each["name"] == sys.argv[1]))' "$2"
}

# Installs what was built in $1 so that its prefix is the new folder $2, whatever it was built for.
install_into() {
  local prefix staging=$2.staging

  prefix=$(get_option "$1" prefix)
  meson install -C "$1" --no-rebuild --quiet --destdir "$staging" "${@:3}"
  mv "$staging$prefix" "$2"
  rm -rf "$staging"
}

has_32_bit_compiler() {
  echo 'int main (void) { return 0; }' | "${CC:-cc}" -m32 -x c -o /dev/null - 2>/dev/null
}

# Builds the libraries for 32-bit games in the new folder $1, and adds them to the prefix $2.
add_32_bit_libraries() {
  meson setup "$1" "$root" --prefix=/usr --libdir=lib32 --buildtype=release \
    -Dgame_libraries_only=true -Dc_args=-m32 -Dc_link_args=-m32
  ninja -C "$1"
  install_into "$1" "$1/installed" --strip
  cp -a "$1/installed/." "$2"
}
