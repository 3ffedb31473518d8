#include "targets/cuda/lowering.hpp"

#include <cubex/ir/geometry.hpp>

#include "targets/cuda/passes.hpp"
#include "targets/cuda/polyfills.hpp"

namespace cubex::detail::gen::cuda {

namespace {

const Library& own_library() {
    static const Library library(define_polyfills);
    return library;
}

// A device with less shared memory than this leaves the variant out when it is launched.
Target describe(int sm, bool exact) {
    const u32 kibibytes = sm < 80 ? 64 : sm == 80 || sm == 87 ? 163 : sm >= 90 && sm < 120 ? 227 : 99;
    return {.plane_dim = warp_units,
            .max_shared_bytes = kibibytes << 10,
            .widest_access = 16,
            .has_clusters = sm >= 90,
            .has_grid_barrier = true,
            .has_asynchronous_units = sm == 90 && exact,
            .has_unit_axes = true,
            .has_own_progress = true,
            .serialises_units = false};
}

}  // namespace

Architecture::Architecture(int number, bool exact)
    : Lowering(describe(number, exact), own_library(),
               needs_atomic_min_max_f32 | needs_atomic_min_max_f64 |
                   (number >= 80 ? has_warp_reductions : u32{needs_bf16_packing})),
      number_(number) {}

// The code for sm_80 also runs on the later GPUs of its family, which have less shared memory.
std::vector<tiling::Machine> Architecture::machines(const std::string& name) const {
    tiling::Machine machine{
        .name = name,
        .flags = export_not_for_vulkan | export_not_for_cpu,
        .has_planes = true,
        .max_units = max_cube_units,
        .shared_bytes = target.max_shared_bytes,
        .usual_shared_bytes = number_ == 80 ? describe(86, false).max_shared_bytes : target.max_shared_bytes,
        .has_swizzles = number_ >= 80,
        .has_async_copies = number_ >= 80};
    for (const Elem elem : {Elem::f16, Elem::bf16, Elem::f32, Elem::f64, Elem::i8, Elem::e4m3, Elem::e5m2})
        machine.operands |=
            lack_of({Role::a, elem, fragment_side, fragment_side}) == nullptr ? tiling::set_of(elem) : 0;
    machine.register_operands = machine.operands & ~tiling::set_of(Elem::f64);
    if (!target.has_asynchronous_units) return {machine};
    std::vector<tiling::Machine> both{machine, machine};
    both[0].has_warpgroups = true;
    return both;
}

const char* Architecture::lack_of(FragmentShape shape) const {
    if (number_ < 80) return "fragments need sm_80 or later";
    return is_fp8(shape.elem) && number_ < 89 ? "fp8 needs sm_89 or later" : nullptr;
}

void Architecture::lower_matrices(Run& run, const Kernel& kernel, Lowered& /*lowered*/) const {
    CUBEX_PASS(fence_async_readers);
    if (number_ >= 80) {
        CUBEX_PASS(lower_async_copies, kernel);
    } else {
        CUBEX_PASS(lower_copies, true);
    }
    CUBEX_PASS(lower_fragments, kernel, number_ >= 90);
}

void Architecture::with_lines(Run& run) const {
    if (number_ < 80) return;
    if (number_ >= 89) CUBEX_PASS(pair_fp8_casts);
    CUBEX_PASS(pack_halves, {.has_bf16 = true, .rounds_fma_once = true});
    tidy(run);
}

void Architecture::with_scalars(Run& run) const {
    if (contains(run.function().body, is_division_by_constant)) CUBEX_PASS(divide_by_constants);
    if (contains(run.function().body, may_take_reciprocal)) CUBEX_PASS(share_reciprocals);
    if (contains(run.function().body, is_free_sum)) CUBEX_PASS(pin_sums);
}

void Architecture::with_assumptions(Run& run, const Kernel& /*kernel*/, Lowered& /*lowered*/) const {
    CUBEX_PASS(widen_indices);
}

void Architecture::finish(Run& run, const Kernel& kernel, Lowered& lowered) const {
    lowered.is_early = number_ >= 90 && (kernel.flags & export_early) != 0 && !kernel.syncs_grid;
    if (lowered.is_early) CUBEX_PASS(wait_for_last_kernel);
    // NVRTC would do the same, and take up to four times as long over a kernel.
    CUBEX_PASS(split_arrays, false);
}

}  // namespace cubex::detail::gen::cuda
