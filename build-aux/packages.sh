# Installs what packages.txt lists, with the system's package manager. common.sh sources it.

# A system may have several managers. Its own is the one that knows of the shell.
find_package_manager() {
  local manager

  for manager in apt dnf pacman; do
    if command -v "$manager" >/dev/null && is_installed "$manager" bash 2>/dev/null; then
      echo "$manager"
      return
    fi
  done
}

is_installed() {
  case $1 in
    apt) dpkg-query -W -f '${db:Status-Status}\n' "$2" 2>/dev/null | grep -x installed ;;
    dnf) rpm --query --whatprovides "$2" ;;
    pacman) pacman --deptest "$2" ;;
  esac >/dev/null
}

is_offered() {
  case $1 in
    apt) apt-cache show "$2" | grep '^Filename:' ;;
    dnf) dnf --quiet repoquery --whatprovides "$2" | grep . ;;
    pacman) pacman --sync --info "$2" ;;
  esac >/dev/null 2>&1
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "There is no sudo. Install those packages as root, and try again." >&2
    return 1
  fi
}

# Installs the packages that follow with the manager $1. Arch's database is not refreshed: that is only
# safe with an upgrade of the whole system.
install_with() {
  case $1 in
    apt) as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${@:2}" ;;
    dnf) as_root dnf install --assumeyes --setopt=install_weak_deps=False "${@:2}" ;;
    pacman) as_root pacman --sync --needed --noconfirm "${@:2}" ;;
  esac
}

# Prints the rows of the named lists.
read_package_rows() {
  local IFS='|'

  grep -E "^($*) " "$root/build-aux/packages.txt"
}

# Prints the names that the manager $1 has not installed, of the lists that follow.
list_missing_packages() {
  local -A columns=([apt]=3 [dnf]=4 [pacman]=5)
  local name

  read_package_rows "${@:2}" | tr -s ' ' | cut -d' ' -f"${columns[$1]}" | tr , '\n' | sort -u |
    while read -r name; do
      [ "$name" = - ] || is_installed "$1" "${name%\?}" || echo "$name"
    done
}

has_proof() {
  case $1 in
    -) ;;
    /*) [ -e "$1" ] ;;
    *.pc) pkg-config --exists "${1%.pc}" ;;
    *.a | *.so) [[ $("${CC:-cc}" "-print-file-name=$1") == /* ]] ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}

# Without a package manager: fails, and tells why, unless all that the named lists need is there.
require_proofs() {
  local proof apt dnf pacman missing=()

  while read -r _ proof apt dnf pacman; do
    has_proof "$proof" || missing+=("$proof" "$apt" "$dnf" "$pacman")
  done < <(read_package_rows "$@")
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "This system has none of apt, dnf and pacman. Install what is missing, and try again:" >&2
  printf '  %-24s %-27s %-28s %s\n' missing "Debian's package" "Fedora's" "Arch's" "${missing[@]}" >&2
  return 1
}

# Installs what is missing from the named lists.
install_packages() {
  local manager name required=() optional=() wanted=()

  manager=$(find_package_manager)
  if [ -z "$manager" ]; then
    require_proofs "$@"
    return
  fi

  while read -r name; do
    if [[ $name == *\? ]]; then optional+=("${name%\?}"); else required+=("$name"); fi
  done < <(list_missing_packages "$manager" "$@")

  # An optional package alone is no reason to update, or one that does not exist would ask for a
  # password each time.
  if [ ${#required[@]} -gt 0 ]; then
    echo "Missing: ${required[*]}" >&2
    [ "$manager" != apt ] || as_root apt-get update -qq || return
  fi

  wanted=("${required[@]}")
  for name in "${optional[@]}"; do
    if is_offered "$manager" "$name"; then
      echo "Missing: $name" >&2
      wanted+=("$name")
    else
      echo "Going on without $name, which this distribution does not offer." >&2
    fi
  done
  [ ${#wanted[@]} -gt 0 ] || return 0

  if ! install_with "$manager" "${wanted[@]}"; then
    [ ${#required[@]} -eq 0 ] || return 1
    echo "Going on without these optional packages: ${wanted[*]}" >&2
  fi
}
