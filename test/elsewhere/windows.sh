#!/usr/bin/env bash
# Builds for Windows with MinGW, and runs the suites under Wine. It takes --compile, or arguments for `meson test`.
# shellcheck source=test/elsewhere/cross.sh
source "$(dirname "$0")/cross.sh"

tools=$cache/mingw-15
fetch_tools "$tools" 'gxx_impl_win-64=15.*'
# A DLL that has its own copy of libgcc must not export it.
link_args=(-static '-Wl,--exclude-libs=libgcc_eh.a')
describe_machine windows windows x86_64 "$tools/bin/x86_64-w64-mingw32-ar" "$tools/bin/x86_64-w64-mingw32-g++"
if [[ ${1-} == --compile ]]; then
    compile_only
    exit
fi

if ! type -P wine wineserver xvfb-run xauth >/dev/null; then
    packages=(wine wine64 xvfb xauth) sudo=()
    ((EUID == 0)) || sudo=(sudo -n)
    { "${sudo[@]}" apt-get update &&
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"; } >&2 ||
        die "run this, then try again: sudo apt-get install ${packages[*]}"
fi
# Wine has no Vulkan without a display.
[[ ${CUBEX_HAS_DISPLAY-} ]] || CUBEX_HAS_DISPLAY=1 exec xvfb-run --auto-servernum "$0" "$@"

# A generator that runs on Windows needs a compiler that does, and Zig holds clang.
zig=$cache/zig-for-windows-0.15
once "$zig" python3 -m pip install --quiet --platform win_amd64 --only-binary :all: --target "$zig" 'ziglang==0.15.*'
hosted_cxx=("Z:$zig/ziglang/zig.exe" clang --target=x86_64-w64-windows-gnu)

# Wine passes Vulkan's calls to the toolchain's loader, which sees only lavapipe.
mkdir -p "$machine/lib"
ln -sf "$(pkg-config --variable=libdir vulkan)/libvulkan.so.1" "$machine/lib"
export LD_LIBRARY_PATH=$machine/lib VK_DRIVER_FILES=${VK_ADD_DRIVER_FILES%%:*}
export WINEPREFIX=$build-wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=' LC_ALL=C.UTF-8
# Its services are started here, since they would keep a test's output open.
mkdir -p "$WINEPREFIX"
wineserver --persistent
trap 'wineserver --kill' EXIT
wine wineboot >/dev/null 2>&1

options=(-Dx86_levels=avx2)
! grep -qw avx512f /proc/cpuinfo || options=('-Dx86_levels=avx2,avx512')
suites+=(gpus)
set_up_tests wine
run_suites "$@"
