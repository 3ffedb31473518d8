// All that the runtime asks of Linux and macOS.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdlib>
#include <thread>

#ifndef __APPLE__
#include <sys/syscall.h>
#endif

#include "common/platform/host.hpp"
#include "common/platform/libraries.hpp"
#include "common/platform/process.hpp"

namespace cubex::detail::platform {

#ifdef __APPLE__
void* open_library(const LibraryNames& names) { return dlopen(names.apple, RTLD_NOW | RTLD_LOCAL); }

void keep_loaded(const void* address) noexcept {
    if (Dl_info found{}; dladdr(address, &found) != 0) dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

u32 usable_processors() { return std::thread::hardware_concurrency(); }
void prefer_huge_pages(void* /*memory*/, u64 /*bytes*/) {}
bool statics_are_made_by_main_thread() { return pthread_main_np() != 0; }

std::filesystem::path user_cache_folder() {
    const std::filesystem::path home = path_variable("HOME");
    return home.empty() ? home : home / "Library/Caches";
}
#else
void* open_library(const LibraryNames& names) { return dlopen(names.elf, RTLD_NOW | RTLD_LOCAL); }

// The linker has seen to it, with -z nodelete.
void keep_loaded(const void* /*address*/) noexcept {}

u32 usable_processors() {
    cpu_set_t allowed;
    // It fails where there are more than a set can hold.
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<u32>(CPU_COUNT(&allowed))
                                                               : std::thread::hardware_concurrency();
}

void prefer_huge_pages(void* memory, u64 bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }
// glibc has gettid only from 2.30.
bool statics_are_made_by_main_thread() { return syscall(SYS_gettid) == getpid(); }

std::filesystem::path user_cache_folder() {
    if (std::filesystem::path caches = path_variable("XDG_CACHE_HOME"); !caches.empty()) return caches;
    const std::filesystem::path home = path_variable("HOME");
    return home.empty() ? home : home / ".cache";
}
#endif

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string library_error(const LibraryNames& /*names*/) {
    const char* const error = dlerror();
    return error != nullptr ? error : "";
}

u64 memory_bytes() { return static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE)); }

void* allocate_aligned(u64 bytes, u64 alignment) {
    void* memory = nullptr;
    return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

void free_aligned(void* memory) noexcept { std::free(memory); }

u64 process_id() { return static_cast<u64>(getpid()); }
void call_in_forked_children(void (*first)()) { pthread_atfork(nullptr, nullptr, first); }

std::filesystem::path path_variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

bool may_write(const std::filesystem::path& file) { return access(file.c_str(), W_OK) == 0; }
std::FILE* create_file(const std::filesystem::path& file) { return std::fopen(file.c_str(), "we"); }

FileLock::FileLock(const std::filesystem::path& file)
    : handle_(open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666)) {
    if (handle_ >= 0) flock(static_cast<int>(handle_), LOCK_EX);
}

FileLock::~FileLock() {
    if (handle_ >= 0) close(static_cast<int>(handle_));
}

}  // namespace cubex::detail::platform
