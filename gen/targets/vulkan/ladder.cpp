#include "targets/vulkan/ladder.hpp"

#include <algorithm>
#include <numeric>

#include "ir/errors.hpp"
#include "ir/matrices.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

constexpr u32 wide_atomics = feature_atomic_64 | feature_shared_atomic_64;
constexpr u32 narrow_storage = feature_bytes | feature_shorts;

// What any device with matrices has.
constexpr u32 with_matrices = feature_f16 | feature_dot_product;

template <class Passes> void change(Lowered& lowered, std::FILE* trace, const Passes& passes) {
    Run run(lowered.function, trace);
    passes(run);
    tidy(run, false);
    lowered.function = run.finish();
}

}  // namespace

void Ladder::descend() const {
    const auto has_fragment = [&](u64 flags) {
        return contains(kernel.device.body,
                        [&](const Inst& inst) { return inst.op == Op::fragment && (inst.number & flags) == flags; });
    };
    // A kernel of tiles has a form for square matrices, and another for the rest.
    const bool is_for_square = kernel.plane == warp_units && (!kernel.form || has_fragment(in_any_order));
    const bool is_for_others = !is_for_square || (!kernel.form && (kernel.flags & export_for_speed) == 0);
    const bool has_matrices = has_fragment(0);
    const u32 all_quickening =
        std::accumulate(std::begin(quickening_features), std::end(quickening_features), 0U, std::bit_or());

    for (u32 lacking = 0; !has_matrices || is_for_square;) {
        Lowered lowered = lower(Profile(lacking));
        const u32 features = add(lowered, {.has_square_matrices = true});
        const u32 doubtful = features & ~lacking & ~(has_matrices ? with_matrices : 0);
        const auto* rarest = std::ranges::find_if(quickening_features, [&](u32 one) { return (doubtful & one) != 0; });
        if (rarest == std::end(quickening_features)) {
            if (!has_matrices) add_plainer(std::move(lowered), features, lacking);
            break;
        }
        lacking |= *rarest;
    }
    if (has_matrices && is_for_others) add_any_matrices(lower(Profile(all_quickening & ~with_matrices, false)));
}

void Ladder::add_any_matrices(Lowered lowered) const {
    if (can_narrow_planes(lowered.function, kernel, Profile().target)) {
        change(lowered, trace, [&](Run& run) { CUBEX_PASS(narrow_planes, kernel, lowered.shared_bytes); });
        lowered.features |= feature_shared_matrices;
    }
    add(lowered, {});
}

// These are made from the last image, which spares most of the passes.
void Ladder::add_plainer(Lowered lowered, u32 features, u32 lacking) const try {
    const bool splits_sums = (features & wide_atomics) != 0 && has_only_atomic_sums(lowered.function);
    const auto split_sums = [&](Run& run) { CUBEX_PASS(split_atomic_sums); };
    if (splits_sums) {
        change(lowered, trace, split_sums);
        features = add(lowered, {});
    }
    const bool shares_words = (features & feature_shared_layout) != 0;
    if (shares_words) {
        change(lowered, trace, [](Run& run) { CUBEX_PASS(share_words); });
        add(lowered, {});
    }

    // A device that has f64 or wide atomics has integers of every size.
    if ((features & (feature_f64 | wide_atomics)) != 0 || (features & (feature_int64 | narrow_storage)) == 0 ||
        (kernel.flags & export_for_speed) != 0)
        return;
    const bool starts_again = contains(lowered.function.body, is_hard_to_split);
    if (starts_again) lowered = lower(Profile(lacking | feature_int64));
    change(lowered, trace, [&](Run& run) {
        if (starts_again && splits_sums) split_sums(run);
        if (shares_words ? starts_again : (features & narrow_storage) != 0) CUBEX_PASS(share_words);
        CUBEX_PASS(access_words, kernel);
        CUBEX_PASS(split_wide_integers);
        CUBEX_PASS(mend_floats);
    });
    add(lowered, {.has_int64 = false});
} catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): a device that has no image is told what it lacks
}

}  // namespace cubex::detail::gen::vulkan
