"""Runs cubex-info, and through it the settings that hide a Vulkan device's features.

usage: info.py PROGRAM BACKEND...
"""

import os
import subprocess
import sys

from cases import devices, finish, verdict


def main(program, backends):
    def run(*arguments, **settings):
        done = subprocess.run([program, *arguments], env=os.environ | settings, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def says(name, outcome, status, *parts):
        verdict(name, (outcome[0], [part for part in parts if part not in outcome[1]]), (status, []))

    says("an unknown option is refused", run("--selftest"), 2, '"--selftest"', "--help")
    says("an unknown device is refused", run("metal"), 2, "metal")
    for backend in devices(backends, "the self-test passes"):
        says(f"{backend} is listed", run(), 0, f"\n{backend}:0, ", "  driver: ", "bytes of shared memory")
        says(f"the self-test passes on {backend}", run("--self-test", backend), 0, "atomics: passed", "\n0 failed")
    if "vulkan" not in backends:
        finish()

    no_driver = run(VK_DRIVER_FILES="/nonexistent.json", VK_ADD_DRIVER_FILES="")
    says("a missing driver has a remedy", no_driver, 0, "\nvulkan: ", "what to do: install Vulkan's loader")
    passed_over = run(CUBEX_VULKAN_WITHOUT="bufferDeviceAddress")
    says("a device that is passed over has a reason", passed_over, 0, "because it lacks bufferDeviceAddress")
    limited = run("vulkan", CUBEX_VULKAN_CUBE_UNITS="128", CUBEX_VULKAN_SHARED_BYTES="16384")
    says("limits can be lowered", limited, 0, "cube: 128 units", "with 16384 bytes")
    unknown = run("vulkan", CUBEX_VULKAN_WITHOUT="shaderFloat65")
    says("an unknown feature is refused", unknown, 2, '"shaderfloat65"', "shaderFloat64")

    def without(names):
        return run("--self-test", "vulkan", CUBEX_VULKAN_WITHOUT=names)

    basic = without("shaderFloat64, shaderInt64, shaderInt8, shaderInt16, workgroupMemoryExplicitLayout")
    says(
        "only f64 needs more than words",
        basic,
        0,
        "f64: skipped",
        "64-bit integers: passed",
        "bytes in buffers: passed",
    )
    unset = without("shaderRoundingModeRTE")
    says("a device that rounds to nearest unasked runs floats", unset, 0, "cannot be set", "sqrt: passed")
    lossy = without("shaderSignedZeroInfNanPreserve")
    says("one that may lose NaN runs only integers", lossy, 0, "signed zeros: skipped", "bytes in buffers: passed")
    finish()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
