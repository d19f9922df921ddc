# shellcheck shell=bash
# What the scripts share. Everything here prints to stderr.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

say() { echo "sdfbake: $*" >&2; }

# install_packages LIST...: installs what is missing from scripts/packages/LIST.txt.
install_packages() {
  local list package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    [[ -d $root/build ]] || say "this is not Debian or Ubuntu: see docs/install.md for what to install"
    return
  fi
  for list in "$@"; do
    while read -r package _; do
      [[ -z $package || $package == \#* ]] && continue
      [[ $(dpkg-query -W -f ' ${db:Status-Status}' "$package" 2>/dev/null) == *" installed"* ]] ||
        missing+=("$package")
    done <"$root/scripts/packages/$list.txt"
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      exit 4
    fi
    as_root=(sudo)
  fi
  say "installing missing packages: ${missing[*]}"
  # One unreachable source, which may have nothing to do with us, fails the whole update.
  "${as_root[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# One job a core, as far as each has the 1 GB that the largest files take to compile.
job_count() {
  local by_memory cores
  cores=$(nproc)
  by_memory=$(awk '/^MemAvailable:/ { print int($2 / 1048576) }' /proc/meminfo 2>/dev/null || echo "$cores")
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((by_memory < 1 ? 1 : by_memory < cores ? by_memory : cores))}"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 first_time=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]]; then
    command -v ninja >/dev/null && first_time+=(-G Ninja)
    if command -v ccache >/dev/null; then
      first_time+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache --no-warn-unused-cli)
    fi
  fi
  cmake -S "$root" -B "$folder" "${first_time[@]}" "$@" >&2
}

# build FOLDER [CMAKE_BUILD_OPTION...]: prints nothing if all is up to date.
build() {
  cmake --build "$1" --parallel "$(job_count)" "${@:2}" </dev/null |
    sed -u '/^ninja: no work to do/d' >&2
}
