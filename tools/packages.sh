#!/usr/bin/env bash
# usage: packages.sh GROUP...
# Makes sure of the packages that packages.txt lists for the groups. It installs the missing ones with apt-get, or else
# names them and fails.
set -euo pipefail

IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}/usr/local:/usr"
for prefix in "${prefixes[@]}"; do  # where CMake looks too
  export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$prefix/lib/pkgconfig:$prefix/share/pkgconfig
done

has() { command -v "$1" >/dev/null; }

is_installed() { dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed; }

# is_found KIND NAME: whether it is there, however it came.
is_found() {
  case $1 in
    program) if [[ $2 == c++ && -n ${CXX:-} ]]; then has "${CXX%% *}"; else has "$2"; fi ;;
    pkg-config) pkg-config --exists "$2" ;;
    python) python3 -c "import $2" ;;
    clang) clang-19 -E -include "$2" -x c /dev/null ;;
    share)
      for prefix in "${prefixes[@]}"; do [[ -f $prefix/share/$2 ]] && return; done
      false
      ;;
  esac
}

give_up() {
  {
    echo "limbic cannot go on without these, and cannot install them because $1:"
    printf '  %s\n' "${descriptions[@]}"
    echo "On Debian or Ubuntu, root can install them with: apt-get install ${missing[*]}"
    echo "If they are there but were not found, set CMAKE_PREFIX_PATH, or skip this check with: make PACKAGES=true"
  } >&2
  exit 1
}

missing=()
descriptions=()
while read -r group package kind name; do
  [[ -n $group && " $* " == *" $group "* ]] || continue
  if ! { is_found "$kind" "$name" || is_installed "$package"; } &>/dev/null; then
    missing+=("$package")
    descriptions+=("$package ($kind: $name)")
  fi
done <"$(dirname "$0")/packages.txt"
((${#missing[@]} > 0)) || exit 0

has apt-get && has dpkg-query || give_up "this is not Debian or Ubuntu"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
if (($(id -u) != 0)); then
  has sudo || give_up "you are not root and there is no sudo"
  echo "limbic needs sudo to install: ${missing[*]}" >&2
  sudo true || give_up "sudo refused"
  apt=(sudo "${apt[@]}")
fi

echo "Installing with apt-get: ${missing[*]}" >&2
"${apt[@]}" update >&2 || true  # one broken source need not stop the install
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 || give_up "apt-get failed"
