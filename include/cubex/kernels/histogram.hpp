// Histograms. While the bins fit they are privatised: each cube counts in shared memory, where atomics contend less,
// and adds its counts to the output at the end.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class BinOf, class... Extra> struct Histogram {
    using Input = InTensor<"input", T, rank>;
    using Counts = Out<"counts", u32>;

    static constexpr int units = 256;
    static constexpr int most_private_bins = 4096;

    template <Tier tier> static constexpr auto count() {
        return kernel(cube<units>, [](Input input, Counts counts, Extra... extra) {
            constexpr int items = tier.general ? 2 : 8;
            constexpr int tile_length = units * items;
            Let<"first_tile", usize> first_tile;
            Let<"begin", usize> begin;
            Let<"item", u32> item;
            Let<"slot", usize> slot;
            Let<"values", Line<scalar_t<Input>, items>> values;
            Let<"bin", ResultOf<BinOf, decltype(cast<Widened<T>>(values[item])), Extra...>> bin;
            VarOf<"own", shared<u32, most_private_bins>> own;
            auto is_private = counts.len() <= lit<most_private_bins>;
            auto slots = range(unit_pos, counts.len(), lit<units>);
            auto index = [=](auto i) { return begin + i * lit<units> + unit_pos; };
            auto body = over_cubes(first_tile, min(div_ceil(input.len(), lit<4 * tile_length>), 16_c * device_cores),
                var(own),
                if_(is_private, for_(slot, slots, own[slot] = 0_c)),
                sync_cube,  // every bin is cleared before a unit adds to it
                for_(begin, range(first_tile * lit<tile_length>, input.len(), cube_count * lit<tile_length>),
                    values = make_line<items>([=](auto i) { return element_of(input, index(i)); }),
                    unroll(item, range(lit<items>),
                        bin = call_leading(BinOf{}, cast<Widened<T>>(values[item]), extra...),
                        if_(index(item) < input.len(),
                            if_(is_private,
                                atomic_add(own.slice(0_c, counts.len())[bin], 1_c),
                                atomic_add(counts[bin], 1_c))))),
                sync_cube,  // and is complete before it is read
                if_(is_private, for_(slot, slots, if_(own[slot] != 0_c, atomic_add(counts[slot], own[slot])))));
            return unless_general<tier>(has_unit_extents<0, rank - 1>(input) && input.len() <= 0x7FFF'FFFF_c, body);
        });
    }

    static constexpr auto make() {
        return steps([](Input input, Counts counts, Extra... extra) {
            constexpr auto add = by_tier<in_scalars, in_general>([]<Tier tier> { return count<tier>(); });
            return block(launch(clear<u32>, counts), launch(add, input, counts, extra...));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A histogram: counts the elements in each bin, which is the integer `bin_of(x, extra...)`. Its launcher takes
/// `(input, counts, extra...)`. An element whose bin is out of range is dropped.
template <class T, int rank, class... Extra, class BinOf> constexpr auto histogram(BinOf) {
    return joined_axes<{.tensors = 1}>(detail::blocks::Histogram<T, rank, BinOf, Extra...>::make());
}

}  // namespace cubex::kernels
