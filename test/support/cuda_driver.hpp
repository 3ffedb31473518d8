// CUDA's driver, as an application that links it would call it.
#pragma once
#include <cuda.h>

#include <stdexcept>
#include <string>

#include "support/drivers.hpp"

namespace test {

template <class Function> auto cuda_function(const char* name) {
    const auto function = reinterpret_cast<Function*>(cuda_symbol(name));
    return [=](auto... arguments) {
        if (const CUresult result = function(arguments...); result != CUDA_SUCCESS)
            throw std::runtime_error(std::string(name) + " gave " + std::to_string(result));
    };
}

}  // namespace test

// cuda.h renames a function to its current version, so a name is expanded before it is quoted.
#define CUDA_QUOTE(name) #name
#define CUDA(name)                                                                       \
    ([]() -> auto& {                                                                     \
        static const auto found = test::cuda_function<decltype(name)>(CUDA_QUOTE(name)); \
        return found;                                                                    \
    }())
