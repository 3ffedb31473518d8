#include <cubex/ir/geometry.hpp>

#include "targets/cpu/lowering.hpp"
#include "targets/cpu/passes.hpp"
#include "targets/cpu/polyfills.hpp"

namespace cubex::detail::gen::cpu {

namespace {

const Library& own_library() {
    static const Library library(define_polyfills);
    return library;
}

// Its vectors lie across units, so each access is of a word at most.
Target describe(const Kernel& kernel) {
    return {.plane_dim = kernel.plane != 0 ? kernel.plane : cpu_plane_dim,
            .max_shared_bytes = cpu_shared_bytes,
            .widest_access = 4,
            .has_clusters = false,
            .has_grid_barrier = false,
            .has_asynchronous_units = false,
            .has_unit_axes = true,
            .has_own_progress = false,
            .serialises_units = true};
}

// A call to the C library would stop a loop from being vectorised.
constexpr u32 all_needs = needs_math | needs_fast_math | needs_rsqrt | needs_wide_mul_hi | needs_reverse_bits |
                          needs_bf16_packing | needs_f16_packing | needs_f16_unpacking | needs_plane_match |
                          needs_atomic_min_max_f32 | needs_atomic_min_max_f64 | needs_byte_permute | needs_byte_dot;

}  // namespace

Processor::Processor(const Kernel& kernel, bool has_vectors)
    : Lowering(describe(kernel), own_library(), all_needs), has_vectors_(has_vectors) {}

const char* Processor::lack_of(FragmentShape /*shape*/) const { return nullptr; }

void Processor::lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(lower_copies, false);
    CUBEX_PASS(lower_fragments, kernel, lowered.shared_bytes);
}

void Processor::finish(Run& run, const Kernel& kernel, Lowered& lowered) const {
    CUBEX_PASS(fuse_products);
    CUBEX_PASS(split_arrays, true);
    CUBEX_PASS(forward_stores);
    tidy(run);
    if (!kernel.form || !kernel.form->is_serial) {
        CUBEX_PASS(speculate, kernel, target, has_vectors_);
        CUBEX_PASS(forward_stores);
        tidy(run);
        CUBEX_PASS(predicate, kernel, target);
        CUBEX_PASS(serialise_units, kernel, target);
        CUBEX_PASS(forward_stores);
        tidy(run, false);
        CUBEX_PASS(narrow_loops);
    }
    CUBEX_PASS(defer_sums, kernel);
    if (!has_vectors_) return;
    CUBEX_PASS(vectorise, kernel, lowered.report);
    CUBEX_PASS(hoist_checks);
    CUBEX_PASS(share_values);
    CUBEX_PASS(remove_dead_code, false);
}

}  // namespace cubex::detail::gen::cpu
