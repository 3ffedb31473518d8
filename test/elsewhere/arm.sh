#!/usr/bin/env bash
# Builds for Linux on 64-bit ARM, and runs the suites under qemu. It takes --compile, or arguments for `meson test`.
# shellcheck source=test/elsewhere/cross.sh
source "$(dirname "$0")/cross.sh"

tools=$cache/arm-15
fetch_tools "$tools" 'gxx_impl_linux-aarch64=15.*' qemu-execve-aarch64
triple=aarch64-conda-linux-gnu
link_args=("-Wl,-rpath,$(dirname "$("$tools/bin/$triple-g++" -print-file-name=libstdc++.so.6)")")
describe_machine arm linux aarch64 "$tools/bin/$triple-ar" "$tools/bin/$triple-g++"
if [[ ${1-} == --compile ]]; then
    compile_only
    exit
fi

hosted_cxx=("$tools/bin/$triple-g++")
options=(-Dcuda=disabled -Dvulkan=disabled)
suites+=(operations consumer-subproject)
qemu=$tools/bin/qemu-execve-aarch64
# A program under qemu starts others through this, as `-0 NAME PROGRAM ARGUMENT...`. Some are this machine's.
cat >"$machine/start" <<END
#!/usr/bin/env bash
[[ -x \$3 ]] || exit 127
[[ \$(od --address-radix=n --format=u2 --skip-bytes=18 --read-bytes=2 "\$3") -eq 183 ]] || exec "\${@:3}"
exec ${qemu@Q} "\$@"
END
chmod +x "$machine/start"
set_up_tests env QEMU_EXECVE="$machine/start" QEMU_LD_PREFIX="$tools/$triple/sysroot" QEMU_CPU=neoverse-n1 "$qemu"
run_suites "$@"
