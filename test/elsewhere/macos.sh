#!/usr/bin/env bash
# Compiles for macOS on Apple's processors, with Zig's clang and libc++. Nothing is run.
# shellcheck source=test/elsewhere/cross.sh
source "$(dirname "$0")/cross.sh"

tools=$cache/zig-0.15
fetch_tools "$tools" 'zig=0.15.*'
# The first version whose C++ library prints floats.
describe_machine macos darwin aarch64 "$tools/bin/zig ar" "$tools/bin/zig" c++ -target aarch64-macos.13.3
compile_only
