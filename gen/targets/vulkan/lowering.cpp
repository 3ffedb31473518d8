#include "targets/vulkan/lowering.hpp"
#include "config.hpp"
#include "targets/vulkan/passes.hpp"
#include "targets/vulkan/polyfills.hpp"

namespace cubex::detail::gen::vulkan {

namespace {

const Library& own_library() {
    static const Library library(define_polyfills);
    return library;
}

constexpr Target any_device{.plane_dim = 0,
                            .max_shared_bytes = 48 << 10,
                            .widest_access = 16,
                            .has_clusters = false,
                            .has_asynchronous_units = false,
                            .has_unit_axes = false,
                            .has_own_progress = false,
                            .serialises_units = false};

constexpr u32 usual_needs =
    needs_math | needs_wide_mul_hi | needs_bf16_packing | needs_plane_match | needs_atomic_add_f64;

}  // namespace

Profile::Profile(bool adds_f32, bool small)
    : Lowering(any_device, own_library(), adds_f32 ? usual_needs : usual_needs | needs_atomic_add_f32),
      has_atomic_add_f32(adds_f32),
      has_small_matrices(small) {}

const char* Profile::lack_of(FragmentShape shape) const {
    if (CUBEX_TOOLS_KNOW_MATRICES == 0) return "cubex was built with SPIRV-Tools older than 2025.2";
    const bool is_tf32 = shape.role != Role::accumulator && shape.elem == Elem::f32;
    return is_tf32 || is_fp8(shape.elem) ? "Vulkan has only operands of f16, bf16 and i8" : nullptr;
}

void Profile::lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(lower_copies, true);
    CUBEX_PASS(lower_fragments, kernel, has_small_matrices ? 8 : fragment_side, lowered.shared_bytes);
}

void Profile::with_scalars(Run& run) const { CUBEX_PASS(test_fma); }

void Profile::with_native_operations(Run& run, Lowered& lowered) const {
    if (has_long_locals(run.function())) CUBEX_PASS(move_locals, lowered.local_bytes);
}

void Profile::finish(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(part_comparisons);
    CUBEX_PASS(narrow_barriers, kernel);
    CUBEX_PASS(fuse_products);
    CUBEX_PASS(move_tables, lowered.constants);
}

}  // namespace cubex::detail::gen::vulkan
