#!/usr/bin/env bash
# Compiles every pipeline of the library with Mesa's compilers for other GPUs, over stubs of their kernel drivers.
#
# usage: drivers.sh [GPU...] [-- ARGUMENTS OF pipelines]
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=test/elsewhere/debian.sh
source "$here/debian.sh"
# shellcheck source=test/elsewhere/intel_stub.sh
source "$here/intel_stub.sh"

# The Vulkan driver, the stub, what chooses the GPU, and what more is asked of it.
declare -A gpus=(
    [rdna3]='radeon amdgpu AMDGPU_GPU_ID=navi31 --no-spills'
    [rdna4]='radeon amdgpu AMDGPU_GPU_ID=gfx1201 --no-spills'
    [apple]='asahi asahi AGX_MESA_DEBUG='
    [adreno]='freedreno freedreno FD_GPU_ID=750'
    [xe]='intel intel INTEL_STUB_GPU_PLATFORM=tgl'
    [arc]='intel intel INTEL_STUB_GPU_PLATFORM=dg2'
    [xe2]='intel intel INTEL_STUB_GPU_PLATFORM=lnl'
)
chosen=()
while (($#)) && [[ $1 != -- ]]; do
    [[ ${gpus[$1]-} ]] || { echo "there is no GPU named '$1'. There are: ${!gpus[*]}" >&2 && exit 1; }
    chosen+=("$1")
    shift
done
((${#chosen[@]})) || chosen=(rdna3 rdna4 apple adreno xe arc xe2)

ninja -C "$CUBEX_BUILD" test/elsewhere/pipelines >&2
mesa=$(WITH_DEPENDENCIES=1 unpack_debian mesa trixie mesa-vulkan-drivers mesa-drm-shim libvulkan1)
libraries=$mesa/usr/lib/x86_64-linux-gnu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for gpu in "${chosen[@]}"; do
    read -r driver stub selector asked <<<"${gpus[$gpu]}"
    stub=$libraries/lib${stub}_noop_drm_shim.so
    [[ $driver != intel ]] || stub=$(intel_stub)
    # These drivers need a later C library than the system may have, and so its loader too.
    env -u VK_ADD_DRIVER_FILES "$selector" VK_DRIVER_FILES="$mesa/usr/share/vulkan/icd.d/${driver}_icd.json" \
        MESA_SHADER_CACHE_DISABLE=true CUBEX_CACHE="$scratch" \
        "$libraries/ld-linux-x86-64.so.2" --inhibit-rpath '' --library-path "$libraries" \
        --preload "$stub" "$CUBEX_BUILD/test/elsewhere/pipelines" ${asked:+"$asked"} "${@:2}" ||
        { status=$? && ((status == 1)) || echo "FAIL: the compiler for $gpu ended with status $status"; }
done | tee "$scratch/log"

failed=$(grep -c '^FAIL: ' "$scratch/log") || true
echo "$(grep -c '^PASS: ' "$scratch/log") passed, $failed failed, 0 skipped"
((failed == 0))
