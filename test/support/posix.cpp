#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <tuple>

#include "support/system.hpp"

namespace test {

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }
void unset_variable(const char* name) { unsetenv(name); }

void* symbol_of_closed_library(const std::filesystem::path& library, const char* name) {
    void* const opened = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (opened == nullptr) return nullptr;
    void* const symbol = dlsym(opened, name);
    dlclose(opened);
    return symbol;
}

cubex::u64 resident_bytes() {
    cubex::u64 pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<cubex::u64>(getpagesize());
}

cubex::u64 peak_resident_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<cubex::u64>(usage.ru_maxrss) << 10;
}

void* map_memory(cubex::u64 bytes) {
    void* const first =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return first != MAP_FAILED ? first : nullptr;
}

void unmap_memory(void* first, cubex::u64 bytes) { munmap(first, bytes); }

int status_of_fork(const std::function<int()>& body) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(body());
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

int status_of_case(const std::string& hidden_case) {
    const std::string self = std::filesystem::read_symlink("/proc/self/exe");
    return status_of_fork([&] {
        std::ignore = freopen("/dev/null", "w", stdout);
        return execl(self.c_str(), self.c_str(), hidden_case.c_str(), nullptr);
    });
}

}  // namespace test
