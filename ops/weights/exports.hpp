#pragma once
#include <cubex/kernels/matmul.hpp>

#include "common/exports.hpp"

namespace cubex_ops {

// Activations are f32, whatever ops_types names.
template <class Format> auto launchers_of(const char* product, const char* rows, Format format) {
    constexpr auto add_bias = fn<"add_bias">([](auto sum, auto, auto result, auto bias) { return sum + bias[result]; });
    return boost::hana::make_tuple(
        launcher(product, decltype(weight_matmul<f32, Optional<In<"bias", f32>>>(format, add_bias)){}),
        launcher(rows, weight_rows<f32>(format)));
}

}  // namespace cubex_ops
