#include <nvrtc.h>

#include <memory>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "tools/tools.hpp"

namespace cubex::detail::gen {
namespace {

std::vector<std::string> flags_for(const std::string& architecture) {
    return {"--std=c++17", "--gpu-architecture=" + architecture};
}

template <class Size, class Get> std::string fetch(nvrtcProgram program, Size size_of, Get get) {
    std::size_t size = 0;
    size_of(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
}

}  // namespace

std::string cuda_compiler_identity(const std::string& architecture) {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    return concat("NVRTC ", major, '.', minor, ' ', join(flags_for(architecture), " "));
}

std::string compile_cuda(const std::string& source, const std::string& architecture) {
    nvrtcProgram program = nullptr;
    nvrtcResult result = nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

    const std::vector<std::string> flags = flags_for(architecture);
    const char* const pointers[] = {flags[0].c_str(), flags[1].c_str()};
    if (result == NVRTC_SUCCESS) result = nvrtcCompileProgram(program, std::size(pointers), pointers);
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
    return architecture.starts_with("sm_") ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN)
                                           : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace cubex::detail::gen
