// What the kernel files of the products share.
#pragma once
#include <cubex/kernels/matmul.hpp>

#include "common/exports.hpp"

namespace cubex_ops {

// A product of narrow floats may also leave its sums as they are.
inline constexpr auto with_either_output = []<class T> {
    if constexpr (!Int<T> && sizeof(T) < 4) {
        return variants(matmul<T, 3, Accumulate>(), matmul<T, 3, Accumulate>(same));
    } else {
        return matmul<T, 3, Accumulate>();
    }
};

}  // namespace cubex_ops
