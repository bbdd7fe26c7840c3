# shellcheck shell=bash
# Sourced by the other scripts, which then run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
jobs=$(getconf _NPROCESSORS_ONLN)

# need LIST...: installs the Debian packages in scripts/packages/LIST that are missing.
need() {
    local wanted missing=() package as_root=()
    mapfile -t wanted < <(cd scripts/packages && sort -u "$@")
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here, so install your system's versions of these yourself: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER [CMAKE OPTION...]
build() {
    cmake -S . -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${@:2}" >&2
    cmake --build "$1" -j "$jobs" >&2
}
