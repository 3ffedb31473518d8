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

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, axis, indices, output)`. Each element of the output is `f` of the input's at the same
/// coordinates, but with the index there along `axis`. `indices` is broadcast, and one out of range reads as zero.
template <class T, class Index, int rank, class F = detail::blocks::Same> constexpr auto gather(F f = {}) {
    using namespace detail::blocks;
    return by_tier<in_scalars, in_general>([=]<Tier tier> {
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
}

/// The reverse, as `(source, axis, indices, output)`: it adds `f` of each element of the source to the output's,
/// atomically and so in any order. An index out of range adds nothing.
template <class T, class Index, int rank, class F = detail::blocks::Same> constexpr auto scatter_add(F f = {}) {
    using namespace detail::blocks;
    return by_tier<in_scalars, in_general>([=]<Tier tier> {
        return kernel(cube<256>,
                      [=](InTensor<"source", Line<T, 1>, rank> source,
                          Axis axis,
                          InTensor<"indices", Line<Index, 1>, rank>
                              indices,
                          OutTensor<"output", ResultOf<F, Any<T>>, rank>
                              output) {
                          constexpr int pieces = pieces_for(tier);
                          auto body = over_shares<pieces>(source, [=](auto share) {
                              return let(share.load(indices, broadcast_strides_of(indices)),
                                         share.load(source, strides_of(source)),
                                         [=](auto picks, auto values) {
                                             return unroll(range(lit<pieces>), [=](auto piece) {
                                                 return atomic_add(
                                                     output.storage()[picked(output, axis, share, piece, picks[piece])],
                                                     f(values[piece]));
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

}  // namespace cubex::kernels
