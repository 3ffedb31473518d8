// All that the generator asks of Windows.
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <shellapi.h>

#include <cstdlib>
#include <cubex/ir/paths.hpp>
#include <mutex>

#include "platform/process.hpp"

namespace cubex::detail::gen {
namespace {

std::wstring widened(const std::string& text) { return path_of(text).native(); }

// As one word of a command line. Backslashes are special only before a quotation mark.
std::wstring as_word(const std::wstring& text) {
    std::wstring word = L"\"";
    std::size_t slashes = 0;
    for (const wchar_t letter : text) {
        if (letter == L'"') word.append(slashes + 1, L'\\');
        slashes = letter == L'\\' ? slashes + 1 : 0;
        word += letter;
    }
    return word.append(slashes, L'\\') + L'"';
}

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

}  // namespace

// The arguments of `main` have lost whatever the user's code page lacks. The program may have changed some since.
std::vector<std::string> command_line(int argc, const char* const* argv) {
    std::vector<std::string> words(argv, argv + argc);
    int count = 0;
    wchar_t** const whole = CommandLineToArgvW(GetCommandLineW(), &count);
    for (int i = 0; __argv != nullptr && count == __argc && i < std::min(argc, count); ++i) {
        std::string& word = words[static_cast<std::size_t>(i)];
        if (word != __argv[i]) continue;
        const std::u8string text = std::filesystem::path(whole[i]).u8string();
        word.assign(text.begin(), text.end());
    }
    LocalFree(whole);
    return words;
}

// The program runs in that folder, since an assembler may not take a path outside the user's code page.
std::string argument_for(const Staging& /*staging*/, const std::string& name) { return name; }

Ending run_program(std::vector<std::string> command, const Staging& staging, const std::string& log) {
    std::wstring line;
    for (const std::string& word : command) line += (line.empty() ? L"" : L" ") + as_word(widened(word));
    const std::filesystem::path file = std::filesystem::absolute(staging.path(log));

    // A child inherits every handle that may be inherited, and would keep another's log from being removed.
    static std::mutex starting;
    std::unique_lock lock(starting);
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    HANDLE output = CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, nullptr);
    if (output == INVALID_HANDLE_VALUE) return {last_error()};
    STARTUPINFOW start{};
    start.cb = sizeof start;
    start.dwFlags = STARTF_USESTDHANDLES;
    start.hStdOutput = start.hStdError = output;
    PROCESS_INFORMATION child{};
    const std::filesystem::path folder = file.parent_path();
    const bool started =
        CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, folder.c_str(), &start, &child) != 0;
    const std::error_code error = last_error();
    CloseHandle(output);
    lock.unlock();
    if (!started) return {error};

    DWORD status = 1;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return {.succeeded = status == 0};
}

}  // namespace cubex::detail::gen
