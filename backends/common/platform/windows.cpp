// All that the runtime asks of Windows.
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <malloc.h>
#include <share.h>
#include <windows.h>

#include <bit>
#include <cstdlib>
#include <cubex/ir/text.hpp>
#include <system_error>

#include "common/platform/host.hpp"
#include "common/platform/libraries.hpp"
#include "common/platform/process.hpp"

namespace cubex::detail::platform {
namespace {

HMODULE module_of(const void* address, DWORD how) {
    HMODULE found = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | how, static_cast<const wchar_t*>(address), &found);
    return found;
}

}  // namespace

// Neither the current folder nor PATH is searched, where anyone may have left a file of that name.
void* open_library(const LibraryNames& names) {
    return LoadLibraryExA(names.windows, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void* find_symbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string library_error(const LibraryNames& names) {
    const auto error = static_cast<int>(GetLastError());
    return concat(names.windows, ": ", std::system_category().message(error));
}

void keep_loaded(const void* address) noexcept { module_of(address, GET_MODULE_HANDLE_EX_FLAG_PIN); }

u32 usable_processors() {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    // A mask covers one group of up to 64.
    const bool is_confined = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) != 0 && allowed != all;
    return is_confined ? static_cast<u32>(std::popcount(allowed)) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

u64 memory_bytes() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}

void* allocate_aligned(u64 bytes, u64 alignment) { return _aligned_malloc(bytes, alignment); }
void free_aligned(void* memory) noexcept { _aligned_free(memory); }
// They take a privilege that few users have.
void prefer_huge_pages(void* /*memory*/, u64 /*bytes*/) {}

u64 process_id() { return GetCurrentProcessId(); }

// Any thread may load a library.
bool statics_are_made_by_main_thread() {
    static const char here = 0;
    return module_of(&here, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT) == GetModuleHandleW(nullptr);
}

bool exit_has_ended_other_threads() {
    static const auto ask =
        reinterpret_cast<BOOLEAN(NTAPI*)()>(find_symbol(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress"));
    return ask() != 0;
}

void call_in_forked_children(void (* /*first*/)()) {}

std::filesystem::path path_variable(const char* name) {
    const wchar_t* const value = _wgetenv(std::filesystem::path(name).c_str());
    return value != nullptr ? value : L"";
}

std::filesystem::path user_cache_folder() { return path_variable("LOCALAPPDATA"); }

bool may_write(const std::filesystem::path& file) {
    constexpr int writing = 2;
    return _waccess(file.c_str(), writing) == 0;
}

std::FILE* create_file(const std::filesystem::path& file) { return _wfsopen(file.c_str(), L"wbN", _SH_DENYNO); }

FileLock::FileLock(const std::filesystem::path& file) {
    constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    HANDLE opened = CreateFileW(file.c_str(), GENERIC_READ, shared, nullptr, OPEN_ALWAYS, 0, nullptr);
    OVERLAPPED from{};
    if (opened != INVALID_HANDLE_VALUE) LockFileEx(opened, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &from);
    handle_ = reinterpret_cast<std::intptr_t>(opened);
}

FileLock::~FileLock() {
    auto* const opened = reinterpret_cast<HANDLE>(handle_);
    if (opened == INVALID_HANDLE_VALUE) return;
    // Closing alone may leave it locked for a while.
    UnlockFile(opened, 0, 0, 1, 0);
    CloseHandle(opened);
}

}  // namespace cubex::detail::platform
