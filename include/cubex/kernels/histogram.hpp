// Counting elements by bin. While the bins fit, each cube counts in shared memory.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::kernels {

/// A launcher `(input, counts, extra...)` that sets each count to the number of elements for which `bin_of(x,
/// extra...)`, an integer, names it. Other bins are dropped.
template <class T, int rank, class... Extra, class BinOf> constexpr auto histogram(BinOf bin_of) {
    using namespace detail::blocks;
    using Input = InTensor<"input", T, rank>;
    constexpr int units = 256;
    constexpr int items = 8;
    constexpr int most_shared = 4096;
    constexpr auto count = by_tier<in_scalars, in_general>([=]<Tier tier> {
        return kernel(cube<units>, [=](Input input, Out<"counts", u32> counts, Extra... extra) {
            auto cubes = min(div_ceil(input.len(), lit<4 * units * items>), 16_c * device_cores);
            auto body = over_cubes(cubes, [=](auto cube) {
                return let(shared<u32, most_shared>, [=](auto own) {
                    auto is_shared = counts.len() <= lit<most_shared>;
                    auto each_own = [=](auto visit) {
                        return if_(is_shared, for_(range(unit_pos, counts.len(), lit<units>), visit));
                    };
                    auto add =
                        for_(range(cube * lit<units * items>, input.len(), cube_count * lit<units * items>),
                            [=](auto begin) {
                                auto index = [=](auto item) { return begin + item * lit<units> + unit_pos; };
                                return let(make_line<items>([=](auto item) { return element_of(input, index(item)); }),
                                    [=](auto values) {
                                        return unroll(range(lit<items>), [=](auto item) {
                                            return let(
                                                call_leading(bin_of, cast<Widened<T>>(values[item]), extra...),
                                                [=](auto bin) {
                                                    return if_(
                                                        index(item) < input.len(),
                                                        if_(is_shared,
                                                            atomic_add(own.slice(0_c, counts.len())[bin], 1_c),
                                                            atomic_add(counts[bin], 1_c)));
                                                });
                                        });
                                    });
                            });
                    return block(
                        each_own([=](auto bin) { return own[bin] = 0_c; }),
                        sync_cube,
                        add,
                        sync_cube,
                        each_own([=](auto bin) { return if_(own[bin] != 0_c, atomic_add(counts[bin], own[bin])); }));
                });
            });
            return unless_general<tier>(has_unit_extents<0, rank - 1>(input) && input.len() <= 0x7FFF'FFFF_c, body);
        });
    });
    return joined_axes<{.tensors = 1}>(steps([=](Input input, Out<"counts", u32> counts, Extra... extra) {
        return block(launch(clear<u32>, counts), launch(count, input, counts, extra...));
    }));
}

}  // namespace cubex::kernels
