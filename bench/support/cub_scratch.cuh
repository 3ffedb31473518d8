// Calling CUB with scratch memory that is kept from call to call.
#pragma once
#include <stdexcept>

namespace peer {

inline void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Call> void with_scratch(Call call) {
    static void* scratch = nullptr;
    static std::size_t held = 0;
    std::size_t bytes = 0;
    require(call(nullptr, bytes));
    if (bytes > held) {
        require(cudaFree(scratch));
        require(cudaMalloc(&scratch, held = bytes));
    }
    require(call(scratch, bytes));
}

}  // namespace peer
