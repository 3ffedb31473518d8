// What a kernel is being compiled for.
#pragma once
#include <cubex/ir/contract.hpp>

namespace cubex::detail::gen {

// What a target is, as a set, so that a polyfill can say whom it serves.
enum Trait : u32 {
    on_cuda = 1U << 0,
    on_vulkan = 1U << 1,
    on_host = 1U << 2,  // a launcher's own arithmetic
    on_cpu = 1U << 3,
    on_all = on_cuda | on_vulkan | on_host | on_cpu,
    before_sm_80 = 1U << 4,
    from_sm_80 = 1U << 5,
    without_atomic_add_f32 = 1U << 6,
    from_sm_90 = 1U << 7,
    from_sm_89 = 1U << 8,
    on_sm_90a = 1U << 9,
    with_small_matrices = 1U << 10,
    without_matrices = 1U << 11,
};

struct Target {
    u32 traits;
    u32 plane_dim;  // 0 if only the device knows
    u32 max_shared_bytes;

    [[nodiscard]] bool is(u32 any) const { return (traits & any) != 0; }
};

}  // namespace cubex::detail::gen
