// Gather and scatter-add, at the places that a tensor of indices chooses along one axis.
#pragma once
#include <cubex/kernels/elementwise.hpp>

namespace cubex::detail::blocks {

using Axis = Scalar<"axis", u32>;

// Where the element of `table` lies that `index` picks for one piece of a share, or else past its end.
constexpr auto picked(auto table, Axis axis, auto share, auto piece, auto index) {
    using Table = decltype(table);
    auto stride = [=](auto other) { return select(other == axis, 0_c, table.stride(other)); };
    auto offset = offset_at<rank_of<Table> - 1>(share.at(), stride) + share.column(piece) * stride(last_axis<Table>) +
                  cast<usize>(index) * table.stride(axis);
    return select(share.has(piece) && cast<u64>(index) < cast<u64>(table.shape(axis)), offset, limits<usize>::max);
}

// `table` has the shape of `other` but for the axis, and `indices` broadcasts to it.
template <int rank, class Body>
constexpr auto expects_picking(auto table, Axis axis, auto indices, auto other, Body body) {
    auto agree = [=](auto a) { return select(a == axis, other.shape(a), table.shape(a)) == other.shape(a); };
    return expects(axis < lit<rank>, expects_over<rank>(agree, expects_over<rank>(fits_in(indices, other), body)));
}

template <class T, class Index, int rank, class F> struct Gather {
    using Input = InTensor<"input", T, rank>;
    using Indices = InTensor<"indices", Line<Index, 1>, rank>;
    using Output = OutTensor<"output", Line<ResultOf<F, Any<T>>, 1>, rank>;

    template <Tier tier> static constexpr auto make() {
        return kernel(cube<256>, [](Input input, Axis axis, Indices indices, Output output) {
            constexpr int pieces = pieces_for(tier);
            auto body = over_shares<pieces>(output, [=](auto share) {
                Let<"picks", Line<Index, pieces>> picks;
                auto gathered = [=](auto piece) {
                    return F{}(input.storage()[picked(input, axis, share, piece, picks[piece])]);
                };
                return block(
                    picks = share.load(indices, broadcast_strides_of(indices)),
                    share.store(output, make_line<pieces>(gathered)));
            });
            auto in_tier = when_in<tier>(lit<share_reach>, body, output, indices);
            return expects_picking<rank>(input, axis, indices, output, in_tier);
        });
    }
};

template <class T, class Index, int rank, class F> struct ScatterAdd {
    using Result = ResultOf<F, Any<T>>;
    using Source = InTensor<"source", Line<T, 1>, rank>;
    using Indices = InTensor<"indices", Line<Index, 1>, rank>;
    using Output = OutTensor<"output", Result, rank>;
    using Sums = Out<"sums", f32>;  // of what is added to each element of the output's storage
    using Phase = Scalar<"phase", u32>;

    // A kernel that calls `visit(place in the output's storage, value, extra...)` for each element of the source.
    template <Tier tier, class... Extra> static constexpr auto scatter_in(auto visit) {
        return kernel(cube<256>, [=](Source source, Axis axis, Indices indices, Output output, Extra... extra) {
            constexpr int pieces = pieces_for(tier);
            // In strips, the sums that different rows share are likelier to stay in the L2 cache.
            auto body = over_shares<pieces, true>(source, [=](auto share) {
                Let<"picks", Line<Index, pieces>> picks;
                Let<"values", Line<T, pieces>> values;
                Let<"piece", u32> piece;
                return block(
                    picks = share.load(indices, broadcast_strides_of(indices)),
                    values = share.load(source, strides_of(source)),
                    unroll(piece, range(lit<pieces>),
                        visit(picked(output, axis, share, piece, picks[piece]), values[piece], extra...)));
            });
            auto in_tier = when_in<tier>(lit<share_reach>, body, source, indices);
            return expects_picking<rank>(output, axis, indices, source, in_tier);
        });
    }
    template <class... Extra> static constexpr auto scatter(auto visit) {
        return by_tier<in_scalars, in_general>([=]<Tier tier> { return scatter_in<tier, Extra...>(visit); });
    }

    static constexpr auto directly() {
        return scatter([](auto place, auto x) { return atomic_add(Output{}.storage()[place], F{}(x)); });
    }

    static constexpr auto flush = fn<"flush_sum">([](auto place, auto sum) {
        auto all = Output{}.storage();
        return if_(sum != 0_c, all[place] = cast<Result>(cast<f32>(all[place]) + sum));
    });

    // Narrow floats are accumulated in f32, and rounded once. Three launches clear the sums, add to them and flush
    // them to the output. A source that is small beside the output clears and flushes only the sums that it picks. Of
    // the units that picked one, the exchange gives it to the first and zero to the rest, so only one writes.
    static constexpr auto through_f32() {
        constexpr auto pass = scatter<Sums, Phase>([](auto place, auto x, Sums sums, Phase phase) {
            return switch_(phase,
                case_(0_c, atomic_store(sums[place], 0_c)),
                case_(1_c, block(atomic_add(sums[place], cast<f32>(F{}(x))), block())),
                default_(flush(place, atomic_exchange(sums[place], 0_c))));
        });
        constexpr auto flush_all = general(kernel([](Output, In<"sums", f32> sums) {
            Let<"place", usize> place;
            return over(place, sums.len(), flush(place, sums[place]));
        }));
        return steps([=](InTensor<"source", T, rank> source, Axis axis, InTensor<"indices", Index, rank> indices,
                         Output output) {
            Let<"sums", f32[]> sums;
            Let<"phase", u32> phase;
            auto dense = block(
                launch(clear<f32>, sums),
                launch(pass, source, axis, indices, output, sums, 1_c),
                launch(flush_all, output, sums));
            auto sparse = for_(phase, range(3_c), launch(pass, source, axis, indices, output, sums, phase));
            auto run = block(
                sums = scratch<f32>(output.storage().len()),
                if_(sums.len() / 8_c < source.len(), dense, sparse));
            return expects_picking<rank>(output, axis, indices, source, run);
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Gathers along an axis: `output(.., i, ..) = f(input(.., indices(.., i, ..), ..))`. Its launcher takes
/// `(input, axis, indices, output)`. `indices` is broadcast, and one out of range reads as zero.
template <class T, class Index, int rank, class F = detail::blocks::Same> constexpr auto gather(F = {}) {
    using namespace detail::blocks;
    constexpr auto all =
        by_tier<in_scalars, in_general>([]<Tier tier> { return Gather<T, Index, rank, F>::template make<tier>(); });
    return joined_axes<{.tensors = 3, .lead = 2, .has_axis = true, .repeated = 0b010}>(all);
}

/// Scatters along an axis with atomic adds, in any order: `output(.., indices(.., i, ..), ..) += f(source(.., i, ..))`.
/// Its launcher takes `(source, axis, indices, output)`. An index out of range adds nothing. f16 and bf16 are summed in
/// scratch memory of f32, and rounded once.
template <class T, class Index, int rank, class F = detail::blocks::Same> constexpr auto scatter_add(F = {}) {
    using Scatter = detail::blocks::ScatterAdd<T, Index, rank, F>;
    const auto joined = [](auto all) { return joined_axes<{.tensors = 3, .has_axis = true, .repeated = 0b010}>(all); };
    if constexpr (std::is_same_v<typename Scatter::Result, Widened<typename Scatter::Result>>) {
        return joined(Scatter::directly());
    } else {
        return joined(Scatter::through_f32());
    }
}

}  // namespace cubex::kernels
