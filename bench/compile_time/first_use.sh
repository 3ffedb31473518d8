#!/usr/bin/env bash
# Times what a new user waits for, in a fresh clone with no toolchain yet.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet "$(git -C "$(dirname "$0")" rev-parse --show-toplevel)" "$scratch/cubex"
cd "$scratch/cubex"
export XDG_CACHE_HOME=$scratch/cache

measure() {
    local TIMEFORMAT="%1R s  $1"
    time "${@:2}" >"$scratch/log" 2>&1 || { cat "$scratch/log" && exit 1; }
}

measure 'a fresh clone to GELU' ./dev example gelu
sed -i 's|/ 2_c|/ 3_c|' examples/gelu/kernels.cpp
measure 'an edit of that kernel to its result' ./dev example gelu
echo '#include "gelu.cubex.hpp"' >"$scratch/user.cpp"
measure 'a file with only the launcher header' ./dev run c++ -std=c++20 -O2 -Iinclude -Ibuild/examples -c "$scratch/user.cpp" -o "$scratch/user.o"
measure 'the SHA-256 example' ./dev example sha256
