#!/usr/bin/env bash
# Compiles for macOS on Apple's processors, with Zig's clang and libc++, and links a generator and a program with
# kernels. Nothing is run. With --compile it makes neither.
# shellcheck source=test/elsewhere/cross.sh
source "$(dirname "$0")/cross.sh"

tools=$cache/zig-0.15
fetch_tools "$tools" 'zig=0.15.*'
archiver=$CUBEX_BUILD/elsewhere/zig-ar
write_command "$archiver" "$tools/bin/zig" ar
# The first version whose C++ library prints floats.
describe_machine macos darwin aarch64 "$archiver" "$tools/bin/zig" c++ -target aarch64-macos.13.3
if [[ ${1-} == --compile ]]; then
    compile_only
    exit
fi

once "$catch2" build_catch2
# Zig's linker does not know --fatal-warnings.
set_up -Dwerror=false -Dtests=enabled -Doptimization=0
count_built test/hosted/kernels-gen test/consumer/check/app
