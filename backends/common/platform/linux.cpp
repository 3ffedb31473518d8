// All that the runtime asks of Linux.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdlib>
#include <thread>

#include "common/platform/host.hpp"
#include "common/platform/libraries.hpp"
#include "common/platform/process.hpp"

namespace cubex::detail::platform {

void* open_library(const std::string& name) { return dlopen(("lib" + name + ".so.1").c_str(), RTLD_NOW | RTLD_LOCAL); }
void* find_symbol(void* library, const char* name) { return dlsym(library, name); }
const char* library_error() { return dlerror(); }

u32 usable_processors() {
    cpu_set_t allowed;
    // It fails where there are more than a set can hold.
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<u32>(CPU_COUNT(&allowed))
                                                               : std::thread::hardware_concurrency();
}

u64 memory_bytes() { return static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE)); }

void* allocate_aligned(u64 bytes, u64 alignment) {
    void* memory = nullptr;
    return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

void free_aligned(void* memory) noexcept { std::free(memory); }
void prefer_huge_pages(void* memory, u64 bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

u64 process_id() { return static_cast<u64>(getpid()); }
bool is_main_thread() { return gettid() == getpid(); }
void call_in_forked_children(void (*first)()) { pthread_atfork(nullptr, nullptr, first); }

std::filesystem::path user_cache_folder() {
    if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0') return caches;
    const char* const home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? std::filesystem::path(home) / ".cache" : std::filesystem::path();
}

bool may_write(const std::filesystem::path& file) { return access(file.c_str(), W_OK) == 0; }

FileLock::FileLock(const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
}

FileLock::~FileLock() {
    if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace cubex::detail::platform
