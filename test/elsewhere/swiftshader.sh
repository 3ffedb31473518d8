#!/usr/bin/env bash
# Runs the device suites on SwiftShader, which has no integers but those of 32 bits, and none of Vulkan's extensions for
# compute. It takes arguments for `meson test`.
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=test/elsewhere/debian.sh
source "$here/debian.sh"

chromium=$(unpack_debian swiftshader bookworm chromium-common)
log=$CUBEX_BUILD/meson-logs/testlog-all.json
rm -f "$log"
status=0
env -u VK_ADD_DRIVER_FILES VK_DRIVER_FILES="$chromium/usr/lib/chromium/vk_swiftshader_icd.json" \
    meson test -C "$CUBEX_BUILD" --setup all --suite vulkan-plane8 --timeout-multiplier 3 "$@" || status=$?
python3 "$here/../support/tally.py" "$log" || status=1
exit "$status"
