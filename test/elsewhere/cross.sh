# shellcheck shell=bash
# What the scripts for other machines share: a cross build, which they may then test.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cubex
# shellcheck source=test/elsewhere/debian.sh
source "$root/test/elsewhere/debian.sh"

die() { printf 'dev: %s\n' "$*" >&2 && exit 1; }

# once FOLDER COMMAND... makes the folder, unless it is complete. Clones share it, so one works while the others wait.
once() (
    mkdir -p "${1%/*}" && exec 9>"$1.lock" && flock 9
    [[ ! -e $1/.complete ]] || exit 0
    echo "dev: making $1 (once)" >&2
    rm -rf "$1"
    "${@:2}" >&2
    touch "$1/.complete"
)

# fetch_tools FOLDER PACKAGE...
fetch_tools() {
    local conda
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    [[ $conda ]] || die 'this needs micromamba, mamba or conda'
    once "$1" "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# write_command FILE WORD... makes a program that runs those words, with its own arguments after them.
write_command() {
    local words=("${@:2}")
    mkdir -p "${1%/*}"
    printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${words[*]@Q}" >"$1"
    chmod +x "$1"
}

quoted() { (($# == 0)) || printf "'%s', " "$@"; }

# describe_machine NAME SYSTEM PROCESSOR ARCHIVER COMPILER... sets `build`, and `machine` to a folder of cross files that
# name no way to run a program. It takes `link_args`, if they are set.
describe_machine() {
    build=$CUBEX_BUILD/elsewhere/$1
    machine=$build-machine
    catch2=$cache/catch2-$1
    mkdir -p "$machine/include"
    # conda's pkg-config is a script that adds the packages of this machine.
    local headers pkg_config
    pkg_config=$(type -P pkg-config.bin || type -P pkg-config)
    # These are the same for any machine.
    headers=$(pkg-config --variable=includedir vulkan)
    ln -sfn "$headers"/{boost,dlpack,vk_video,vma,vulkan} "$machine/include"
    cat >"$machine/meson.ini" <<END
[binaries]
cpp = [$(quoted "${@:5}")]
ar = '$4'
strip = '${4%ar}strip'
pkg-config = ['$pkg_config', '--define-prefix']

[properties]
needs_exe_wrapper = true
pkg_config_libdir = '$catch2/share/pkgconfig'

[built-in options]
cpp_args = ['-isystem$machine/include']
cpp_link_args = [$(quoted "${link_args[@]}")]

[host_machine]
system = '$2'
cpu_family = '$3'
cpu = '$3'
endian = 'little'
END
    cat >"$machine/toolchain.cmake" <<END
set(CMAKE_SYSTEM_NAME ${2^})
set(CMAKE_SYSTEM_PROCESSOR $3)
set(CMAKE_CXX_COMPILER $(printf '[[%s]] ' "${@:5}"))
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES [[$machine/include]])
set(CMAKE_EXE_LINKER_FLAGS_INIT "${link_args[*]}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${link_args[*]}")
END
}

set_up() {
    [[ -e $build/build.ninja ]] ||
        meson setup --cross-file "$machine/meson.ini" -Dwerror=true -Darchitectures=sm_80 "$@" "$build" "$root" >&2
}

# Each target is a case.
count_built() {
    local target failed=0
    ninja -C "$build" -k 0 "$@" >&2 || for target; do
        ninja -C "$build" -n "$target" | grep -q 'no work to do' || ((++failed))
    done
    echo "$(($# - failed)) passed, $failed failed, 0 skipped"
    ((failed == 0))
}

# The runtime with every back end, and the generator's calls to the system. It makes no generator, and so is quick.
compile_only() {
    build+=-compiled
    set_up -Dtests=disabled -Doptimization=0 -Dcuda=enabled -Dvulkan=enabled
    local objects
    ninja -C "$build" build.ninja >&2
    mapfile -t objects < <(ninja -C "$build" -t targets all |
        sed -En 's/^((backends\/libcubex(-platform)?|gen\/libhosted-platform)\.a\.p\/.*): cpp_COMPILER$/\1/p')
    count_built "${objects[@]}"
}

build_catch2() {
    local source
    source=$(AS_SOURCE=1 unpack_debian catch2 trixie catch2)
    cmake -GNinja --toolchain "$machine/toolchain.cmake" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
        -DCMAKE_CXX_STANDARD=20 -DBUILD_TESTING=OFF -DCATCH_INSTALL_DOCS=OFF -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_INSTALL_PREFIX="$catch2" -S "$source" -B "$catch2/build"
    ninja -C "$catch2/build" install
}

# set_up_tests WRAPPER... takes `options` for Meson, and `hosted_cxx`: a compiler that runs on the other machine.
set_up_tests() {
    once "$catch2" build_catch2
    write_command "$machine/run" "$@"
    cat >"$machine/tests.ini" <<END
[binaries]
exe_wrapper = '$machine/run'

[properties]
cross_files = '$machine'
hosted_cxx = [$(quoted "${hosted_cxx[@]}")]
END
    set_up --cross-file "$machine/tests.ini" -Dtests=enabled -Doptimization=1 "${options[@]}"
}

# The suites that each machine runs by default.
suites=(cpu runtime no_driver wide small_float evaluate front passes generator-errors simulator released_tuning hosted-generator
    buffers exit streams interop trap tiles conformance_{control,memory,planes,floats,low_level,at_launch,launchers}
    consumer-pkg-config consumer-cmake)

# run_suites ARGS... gives them to `meson test`, or else `suites`.
run_suites() {
    local status=0 log=$build/meson-logs/testlog-all.json
    (($#)) || set -- --no-suite={repeats,left-out,cuda,sim-vulkan,sim-cuda} "${suites[@]}"
    rm -f "$log"
    meson test -C "$build" --setup all "$@" || status=$?
    python3 "$root/test/support/tally.py" "$log" || status=1
    return "$status"
}

link_args=() hosted_cxx=() options=()
