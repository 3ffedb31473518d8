#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/cuda/nvrtc.hpp"

namespace cubex::detail::gen::cuda {
namespace {

std::pair<int, int> version() {
    std::pair<int, int> found;
    nvrtcVersion(&found.first, &found.second);
    return found;
}

// Past this, the time to optimise a source grows much faster than its length.
constexpr std::size_t most_optimised_lines = 16'000;

std::vector<std::string> flags_for(const std::string& source, const std::string& architecture) {
    std::vector<std::string> flags{"--std=c++17", "--gpu-architecture=" + architecture, "--ptxas-options=-v"};
    if (has_line_directives(source)) flags.emplace_back("--generate-line-info");
    if (version() < std::pair(12, 9)) return flags;
    // What comes from the driver's cache has no notes.
    flags.emplace_back("--no-cache");
    if (count_code_lines(source) > most_optimised_lines) flags.emplace_back("--Ofast-compile=max");
    return flags;
}

template <class Size, class Get> std::string fetch(nvrtcProgram program, Size size_of, Get get) {
    std::size_t size = 0;
    size_of(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
}

}  // namespace

u32 cuda_version() {
    const auto [major, minor] = version();
    return static_cast<u32>(1000 * major + 10 * minor);
}

std::string cuda_compiler_identity(const std::string& source, const std::string& architecture) {
    const auto [major, minor] = version();
    return concat("NVRTC ", major, '.', minor, ' ', join(flags_for(source, architecture), " "));
}

std::string compile_cuda(const std::string& source, const std::string& architecture, std::string& notes) {
    nvrtcProgram program = nullptr;
    nvrtcResult result = nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

    const std::vector<std::string> flags = flags_for(source, architecture);
    std::vector<const char*> pointers(flags.size());
    std::ranges::transform(flags, pointers.begin(), &std::string::c_str);
    if (result == NVRTC_SUCCESS) result = nvrtcCompileProgram(program, static_cast<int>(flags.size()), pointers.data());
    if (result == NVRTC_ERROR_INVALID_OPTION)
        throw UserError(concat("this NVRTC does not know the architecture ", architecture));
    if (result != NVRTC_SUCCESS) {
        throw InternalError(concat("NVRTC gave ",
                                   nvrtcGetErrorString(result),
                                   " for ",
                                   architecture,
                                   ":\n",
                                   fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).substr(0, 4000).c_str()));
    }
    notes = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    std::erase(notes, '\0');
    // The one line that differs from run to run.
    if (const std::size_t time = notes.find("Compile time"); time != std::string::npos)
        notes.erase(time, notes.find('\n', time) - time);
    return architecture.starts_with("sm_") ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                                           : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace cubex::detail::gen::cuda
