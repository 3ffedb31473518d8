// Reading and adding at places that a tensor of indices chooses along one axis.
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

template <class T, class Index, int rank, class F> struct ScatterAdd {
    using Result = ResultOf<F, Any<T>>;
    using Source = InTensor<"source", Line<T, 1>, rank>;
    using Indices = InTensor<"indices", Line<Index, 1>, rank>;
    using Output = OutTensor<"output", Result, rank>;
    using Sums = Out<"sums", f32>;  // of what is added to each element of the output's storage
    using Phase = Scalar<"phase", u32>;

    // A kernel that calls `visit(place in the output's storage, value, extra...)` for each element of the source.
    template <class... Extra> static constexpr auto each_pick(auto visit) {
        return by_tier<in_scalars, in_general>([=]<Tier tier> {
            return kernel(cube<256>, [=](Source source, Axis axis, Indices indices, Output output, Extra... extra) {
                constexpr int pieces = pieces_for(tier);
                auto body = over_shares<pieces>(source, [=](auto share) {
                    return let(
                        share.load(indices, broadcast_strides_of(indices)),
                        share.load(source, strides_of(source)),
                        [=](auto picks, auto values) {
                            return unroll(range(lit<pieces>), [=](auto piece) {
                                return visit(picked(output, axis, share, piece, picks[piece]), values[piece], extra...);
                            });
                        });
                });
                return expects_picking<rank>(output,
                    axis,
                    indices,
                    source,
                    when_in<tier>(lit<share_reach>, body, source, indices));
            });
        });
    }

    static constexpr auto directly() {
        return each_pick([](auto place, auto x) { return atomic_add(Output{}.storage()[place], F{}(x)); });
    }

    static constexpr auto settle = fn([](auto place, auto sum) {
        auto all = Output{}.storage();
        return if_(sum != 0_c, all[place] = cast<Result>(cast<f32>(all[place]) + sum));
    });

    // Narrow floats are summed in f32, and rounded once. A source that is small beside the output clears and settles
    // only the sums that it picks; of the units that picked one, the first takes it.
    static constexpr auto through_f32() {
        constexpr auto pass = each_pick<Sums, Phase>([](auto place, auto x, Sums sums, Phase phase) {
            return switch_(phase,
                case_(0_c, atomic_store(sums[place], 0_c)),
                case_(1_c, block(atomic_add(sums[place], cast<f32>(F{}(x))), block())),
                default_(settle(place, atomic_exchange(sums[place], 0_c))));
        });
        constexpr auto settle_all = general(kernel([](Output, In<"sums", f32> sums) {
            return over(sums.len(), [=](auto place) { return settle(place, sums[place]); });
        }));
        return steps([=](InTensor<"source", T, rank> source,
                         Axis axis,
                         InTensor<"indices", Index, rank>
                             indices,
                         Output output) {
            return expects_picking<rank>(
                output,
                axis,
                indices,
                source,
                let(scratch<f32>(output.storage().len()), [=](auto sums) {
                    auto run = [=](auto phase) { return launch(pass, source, axis, indices, output, sums, phase); };
                    return if_(sums.len() / 8_c < source.len(),
                        block(launch(clear<f32>, sums), run(1_c), launch(settle_all, output, sums)),
                        for_(range(3_c), run));
                }));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, axis, indices, output)`. Each element of the output is `f` of the input's at the same
/// coordinates, but with the index there along `axis`. `indices` is broadcast, and one out of range reads as zero.
template <class T, class Index, int rank, class F = detail::blocks::Same> constexpr auto gather(F f = {}) {
    using namespace detail::blocks;
    constexpr auto all = by_tier<in_scalars, in_general>([=]<Tier tier> {
        return kernel(cube<256>,
            [=](InTensor<"input", T, rank> input,
                Axis axis,
                InTensor<"indices", Line<Index, 1>, rank>
                    indices,
                OutTensor<"output", Line<ResultOf<F, Any<T>>, 1>, rank>
                    output) {
                constexpr int pieces = pieces_for(tier);
                auto body = over_shares<pieces>(output, [=](auto share) {
                    return let(share.load(indices, broadcast_strides_of(indices)), [=](auto picks) {
                        return share.store(
                            output,
                            make_line<pieces>([=](auto piece) {
                                return f(input.storage()[picked(input, axis, share, piece, picks[piece])]);
                            }));
                    });
                });
                return expects_picking<rank>(input,
                    axis,
                    indices,
                    output,
                    when_in<tier>(lit<share_reach>, body, output, indices));
            });
    });
    return joined_axes<{.tensors = 3, .lead = 2, .has_axis = true, .repeated = 0b010}>(all);
}

/// The reverse, as `(source, axis, indices, output)`: it adds `f` of each element of the source to the output's,
/// atomically and so in any order. An index out of range adds nothing. f16 and bf16 are summed in scratch memory of
/// f32, and rounded once.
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
