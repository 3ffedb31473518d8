#!/usr/bin/env bash
# Builds for Linux on 64-bit ARM, and runs the suites under qemu. It takes --compile, or arguments for `meson test`.
# shellcheck source=test/elsewhere/cross.sh
source "$(dirname "$0")/cross.sh"

tools=$cache/arm-15
fetch_tools "$tools" 'gxx_impl_linux-aarch64=15.*' qemu-execve-aarch64
triple=aarch64-conda-linux-gnu
describe_machine arm linux aarch64 "$tools/bin/$triple-ar" "$tools/bin/$triple-g++"
if [[ ${1-} == --compile ]]; then
    compile_only
    exit
fi

# A program under qemu may start one of this machine, such as the compiler.
hosted_cxx=("$tools/bin/$triple-g++")
options=(-Dcuda=disabled -Dvulkan=disabled)
suites+=(operations consumer-subproject)
qemu=$tools/bin/qemu-execve-aarch64
set_up_tests env QEMU_EXECVE="$qemu" QEMU_LD_PREFIX="$tools/$triple/sysroot" QEMU_CPU=neoverse-n1 "$qemu"
run_suites "$@"
