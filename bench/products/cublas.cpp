#include "products/cublas.hpp"

#include <cubex/interop/cuda.hpp>

#include "support/vendor.hpp"

namespace peer {

std::optional<bench::Contender> cublas(const cubex::Device& device, const Gemm& gemm) {
    static const Vendor library("libcublas.so.13");
    if (!library) return {};
    void* made = nullptr;
    library.function<void**>("cublasCreate_v2")(&made);
    const std::shared_ptr<void> handle(made, library.function<void*>("cublasDestroy_v2"));
    library.function<void*, void*>("cublasSetStream_v2")(made, cubex::cuda_stream(device.stream()));

    const auto multiply = library.function<void*,
                                           int,
                                           int,
                                           int,
                                           int,
                                           int,
                                           const void*,
                                           const void*,
                                           int,
                                           int,
                                           const void*,
                                           int,
                                           int,
                                           const void*,
                                           void*,
                                           int,
                                           int,
                                           int,
                                           int>("cublasGemmEx");
    // It goes by columns, so it is asked for the transpose.
    return bench::on(device, [=] {
        constexpr float one = 1;
        constexpr float zero = 0;
        constexpr int any_algorithm = -1;
        const int type = static_cast<int>(gemm.data);
        multiply(handle.get(),
                 gemm.b_by_columns ? 1 : 0,
                 gemm.a_by_columns ? 1 : 0,
                 gemm.columns,
                 gemm.rows,
                 gemm.depth,
                 &one,
                 gemm.b,
                 type,
                 gemm.b_by_columns ? gemm.depth : gemm.columns,
                 gemm.a,
                 type,
                 gemm.a_by_columns ? gemm.rows : gemm.depth,
                 &zero,
                 gemm.output,
                 type,
                 gemm.columns,
                 static_cast<int>(gemm.compute),
                 any_algorithm);
    });
}

}  // namespace peer
