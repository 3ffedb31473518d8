# shellcheck shell=bash
# Debian packages no stub of Intel's kernel driver, so it is built from Mesa's source package.

# intel_stub prints the library's path.
intel_stub() (
    set -euo pipefail
    local source tools
    source=$(AS_SOURCE=1 unpack_debian mesa-source trixie mesa/trixie-backports)
    echo "$source/stub.so"
    [[ ! -e $source/stub.so ]] || exit 0
    exec >&2
    tools=$(unpack_debian mesa-tools trixie libdrm-dev python3-mako python3-markupsafe)
    cd "$source"

    # Mesa's own build would want LLVM for this.
    local dev=src/intel/dev
    PYTHONPATH=$tools/usr/lib/python3/dist-packages python3 $dev/intel_device_info_gen_h.py $dev/intel_device_info_gen.h
    PYTHONPATH=$tools/usr/lib/python3/dist-packages python3 $dev/gen_wa_helpers.py $dev/mesa_defs.json $dev/intel_wa.{h,c}
    echo '#define MESA_GIT_SHA1 ""' >src/git_sha1.h
    gcc -shared -fPIC -O1 -w -fvisibility=hidden -ffunction-sections -Wl,--gc-sections,-z,lazy -o stub.so \
        -D_GNU_SOURCE -DNDEBUG -DMESA_DEBUG=0 -DPACKAGE_VERSION='""' -DUSE_GCC_ATOMIC_BUILTINS \
        -DHAVE_{PTHREAD,STRUCT_TIMESPEC,ENDIAN_H,MEMFD_CREATE,LINUX_FUTEX_H,FUNC_ATTRIBUTE_VISIBILITY,SYSCONF,LIBDRM} \
        -DHAVE___BUILTIN_{FFS,FFSLL} -I"$tools"/usr/include{,/libdrm} -Iinclude -Isrc -Isrc/intel -I$dev \
        src/intel/tools/intel_noop_drm_shim.c src/drm-shim/*.c src/c11/impl/threads_posix.c \
        $dev/{intel_device_info,i915/intel_device_info,intel_debug,intel_hwconfig,intel_wa}.c \
        src/util/{hash_table,set,ralloc,anon_file,u_debug,os_misc,vma,log,simple_mtx,futex,u_call_once,u_process,u_printf}.c
)
