// What an image may need, and a device may lack.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// Each with its name in messages. A Vulkan module needs nothing else but Vulkan 1.3 with device addresses and the
// Vulkan memory model at device scope.
#define CUBEX_DETAIL_FEATURES(X)                                                              \
    X(f64, "f64")                                                                             \
    X(special_floats, "floats that keep their signed zeros, infinities and NaN")              \
    X(planes, "plane operations")                                                             \
    X(uniform_planes, "planes that reconverge in a branch that only some of the planes take") \
    X(divergent_planes, "maximal reconvergence, for a plane operation in a divergent branch") \
    X(atomic_64, "64-bit atomics")                                                            \
    X(shared_atomic_64, "64-bit shared atomics")                                              \
    X(matrix_f16, "cooperative matrices of f16")                                              \
    X(matrix_bf16, "cooperative matrices of bf16")                                            \
    X(matrix_i8, "cooperative matrices of i8")                                                \
    X(square_matrices, "cooperative matrices of 16 x 16")                                     \
    X(shared_matrices, "cooperative matrices that suit this kernel's planes")                 \
    X(int64, "64-bit integers")                                                               \
    X(bytes, "8-bit storage")                                                                 \
    X(shorts, "16-bit storage")                                                               \
    X(shared_layout, "explicitly laid out shared memory")                                     \
    X(shared_bytes, "8-bit shared memory")                                                    \
    X(shared_shorts, "16-bit shared memory")                                                  \
    X(dot_product, "integer dot products")                                                    \
    X(f16, "f16 arithmetic")                                                                  \
    X(fp8, "fp8 conversions")                                                                 \
    X(atomic_add_f32, "f32 atomic addition")                                                  \
    X(atomic_add_f64, "f64 atomic addition")                                                  \
    X(atomic_min_max_f32, "f32 atomic min and max")                                           \
    X(atomic_min_max_f64, "f64 atomic min and max")

enum class FeatureBit : u8 {
#define CUBEX_DETAIL_BIT(name, words) name,
    CUBEX_DETAIL_FEATURES(CUBEX_DETAIL_BIT)
#undef CUBEX_DETAIL_BIT
};

enum Feature : u32 {
#define CUBEX_DETAIL_MASK(name, words) feature_##name = 1U << static_cast<u32>(FeatureBit::name),
    CUBEX_DETAIL_FEATURES(CUBEX_DETAIL_MASK)
#undef CUBEX_DETAIL_MASK
};

inline constexpr u32 matrix_features = feature_matrix_f16 | feature_matrix_bf16 | feature_matrix_i8;

}  // namespace cubex::detail
