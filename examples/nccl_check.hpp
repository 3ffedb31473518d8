#pragma once
#include <nccl.h>

#include <stdexcept>
#include <string>

inline void check(ncclResult_t result) {
    if (result != ncclSuccess) throw std::runtime_error(std::string("NCCL: ") + ncclGetErrorString(result));
}
