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
                            .has_grid_barrier = false,
                            .has_asynchronous_units = false,
                            .has_unit_axes = false,
                            .has_own_progress = false,
                            .serialises_units = false};

u32 needs_without(u32 lacking) {
    constexpr std::pair<Feature, u32> stand_ins[] = {{feature_atomic_add_f32, needs_atomic_add_f32},
                                                     {feature_atomic_add_f64, needs_atomic_add_f64},
                                                     {feature_atomic_min_max_f32, needs_atomic_min_max_f32},
                                                     {feature_atomic_min_max_f64, needs_atomic_min_max_f64},
                                                     {feature_dot_product, needs_byte_dot},
                                                     {feature_int64, needs_split_integers}};
    // The rounding of PackHalf2x16 is open, and SwiftShader's makes a NaN of an infinity.
    u32 needs = needs_math | needs_wide_mul_hi | needs_bf16_packing | needs_f16_packing | needs_plane_match |
                needs_byte_permute;
    for (const auto& [feature, need] : stand_ins) needs |= (lacking & feature) != 0 ? need : 0;
    return needs;
}

}  // namespace

Profile::Profile(u32 lacking, bool square_matrices)
    : Lowering(any_device, own_library(), needs_without(lacking)),
      lacking_(CUBEX_TOOLS_KNOW_FP8 != 0 ? lacking : lacking | feature_fp8),
      has_square_matrices_(square_matrices) {}

// Many devices have only 32 KiB of shared memory, so a form takes more only if it must.
std::vector<tiling::Machine> Profile::machines() const {
    const tiling::Machine any{.name = "vulkan",
                              .flags = export_for_none & ~export_not_for_vulkan,
                              .shared_bytes = target.max_shared_bytes};
    tiling::Machine small = any;
    small.shared_bytes = 32 << 10;
    if (CUBEX_TOOLS_KNOW_MATRICES == 0) return {small, any};
    tiling::Machine cooperative = any;
    cooperative.name = "coopmat";
    cooperative.is_optional = cooperative.has_planes = cooperative.hides_layout = true;
    cooperative.operands = tiling::set_of(Elem::f16, Elem::bf16, Elem::i8);
    cooperative.register_operands = tiling::set_of(Elem::f16, Elem::bf16);
    // Other makers' matrices take more registers than NVIDIA's.
    tiling::Machine any_matrices = cooperative;
    any_matrices.name = "anymat";
    any_matrices.most_sums = 32;
    any_matrices.max_units = 512;
    cooperative.tests_layout = true;
    return {cooperative, any_matrices, small, any};
}

const char* Profile::lack_of(FragmentShape shape) const {
    if (CUBEX_TOOLS_KNOW_MATRICES == 0) return "cubex was built with SPIRV-Tools older than 2025.2";
    const bool is_tf32 = shape.role != Role::accumulator && shape.elem == Elem::f32;
    return is_tf32 || is_fp8(shape.elem) || shape.elem == Elem::f64 ? "Vulkan has only operands of f16, bf16 and i8"
                                                                    : nullptr;
}

void Profile::lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(lower_copies, true);
    CUBEX_PASS(lower_fragments, kernel, has_square_matrices_, lowered.shared_bytes);
}

void Profile::with_lines(Run& run) const {
    if (!has(feature_f16)) return;
    const auto gives = [&](const auto& test) {
        return contains(run.function().body, [&](const Inst& inst) { return test(inst.type); });
    };
    if (has(feature_fp8) && gives([](Type type) { return is_fp8(type.elem); })) CUBEX_PASS(pair_fp8_casts);
    if (!gives([](Type type) { return type.elem == Elem::f16; })) return;
    CUBEX_PASS(pack_halves, {.has_bf16 = false, .rounds_fma_once = false});
    tidy(run);
}

void Profile::with_scalars(Run& run) const {
    CUBEX_PASS(test_fma);
    if (gains_by_reciprocals(run.function())) CUBEX_PASS(use_reciprocals);
    CUBEX_PASS(use_native_floats, ~lacking_);
}

void Profile::with_native_operations(Run& run, Lowered& lowered) const {
    if (has_long_locals(run.function())) CUBEX_PASS(move_locals, lowered.local_bytes);
}

void Profile::with_assumptions(Run& run, const Kernel& kernel, Lowered& lowered) const {
    lowered.features |= reconvergence_for(run.function(), kernel, target);
}

void Profile::finish(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(part_divisions);
    CUBEX_PASS(part_comparisons);
    CUBEX_PASS(hide_conversions);
    CUBEX_PASS(fold_offsets);
    CUBEX_PASS(narrow_barriers, kernel);
    CUBEX_PASS(fuse_products);
    CUBEX_PASS(move_tables, lowered.constants);
}

}  // namespace cubex::detail::gen::vulkan
