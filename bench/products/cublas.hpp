// cuBLAS, opened when it is first needed, so that the benchmarks build without it.
#pragma once
#include <optional>

#include "support/race.hpp"

namespace peer {

// As cudaDataType and cublasComputeType_t number them.
enum class Data : cubex::u8 { f32 = 0, f16 = 2, bf16 = 14 };
enum class Compute : cubex::u8 { f32 = 68, tf32 = 77 };

// Dense matrices, by rows but for those that are said to be by columns.
struct Gemm {
    Data data;
    Compute compute;
    int rows, columns, depth;
    bool a_by_columns, b_by_columns;
    const void* a;
    const void* b;
    void* output;
};

// On a stream of CUDA's. There is none if the library cannot be opened.
std::optional<bench::Contender> cublas(const cubex::Device& device, const Gemm& gemm);

}  // namespace peer
