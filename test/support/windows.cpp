#include <catch2/catch_test_macros.hpp>
#include <cstdlib>

#include "support/system.hpp"

#include <windows.h>

#include <psapi.h>

namespace test {
namespace {

PROCESS_MEMORY_COUNTERS memory_counters() {
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters;
}

}  // namespace

void set_variable(const char* name, const std::string& value) {
    _wputenv_s(path_of(name).c_str(), path_of(value).c_str());
}

void unset_variable(const char* name) { set_variable(name, ""); }

void* symbol_of_closed_library(const std::filesystem::path& library, const char* name) {
    const HMODULE opened = LoadLibraryW(std::filesystem::absolute(library).c_str());
    void* const symbol = reinterpret_cast<void*>(GetProcAddress(opened, name));
    FreeLibrary(opened);
    return symbol;
}

cubex::u64 resident_bytes() { return memory_counters().WorkingSetSize; }
cubex::u64 peak_resident_bytes() { return memory_counters().PeakWorkingSetSize; }

void* map_memory(cubex::u64 bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }
void unmap_memory(void* first, cubex::u64 /*bytes*/) { VirtualFree(first, 0, MEM_RELEASE); }

int status_of_fork(const std::function<int()>& /*body*/) {
    SKIP("Windows has no fork");
    return -1;
}

int status_of_case(const std::string& hidden_case) {
    wchar_t self[4096];
    GetModuleFileNameW(nullptr, self, std::size(self));
    std::wstring line = L"suite \"" + path_of(hidden_case).native() + L'"';
    // With no handles, so that its verdict is not printed.
    STARTUPINFOW start{};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    PROCESS_INFORMATION child{};
    if (CreateProcessW(self, line.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr, &start, &child) == 0) return -1;
    DWORD status = 1;
    if (WaitForSingleObject(child.hProcess, 60'000) == WAIT_OBJECT_0) {
        GetExitCodeProcess(child.hProcess, &status);
    } else {
        TerminateProcess(child.hProcess, status);
    }
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return static_cast<int>(status);
}

}  // namespace test
