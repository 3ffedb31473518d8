// Attention for any device. A cube has some queries, and passes once over their keys. Scores go through shared memory,
// where a unit works out the softmax of each row, so nothing depends on how a core holds its sums.
#pragma once
#include <cubex/kernels/detail/attention_problem.hpp>
#include <cubex/kernels/detail/product_cores.hpp>

namespace cubex::detail::blocks {

// The two cores multiply queries by keys, and weights by values.
template <class P, class Scores, class Sums> struct TiledAttention {
    using T = typename P::T;
    static constexpr int rows = Scores::rows;
    static constexpr int keys = Scores::columns;
    static constexpr int size = P::size;
    template <int height, int width> static constexpr auto matrix = Stages<T, 1, height, width, false>::padded();

    template <int height> static constexpr auto load(auto array, auto x, auto batch, auto head, auto first) {
        using Copy = Copier<height, size, P::lanes, Scores::units>;
        return block(
            Copy::copy(array,
                       0_c,
                       [=](auto turn) { return P::line_at(x, batch, head, first + Copy::row(turn), Copy::column()); }),
            commit_copies);
    }

    template <class Core, int depth> static constexpr auto product(auto a, auto b, auto visit) {
        return let(Core::sums, [=](auto sums) {
            return block(wait_copies<0>,
                         sync_cube,
                         Core::clear(sums),
                         Core::template multiply<depth>(sums, a, b, 0_c),
                         Core::each(sums, visit),
                         sync_cube);
        });
    }

    // This unit's row, of which it sees so many. Gives the factor by which its earlier weights have shrunk.
    static constexpr auto weigh = fn([](auto scores, auto weights, auto seen, auto peak, auto total) {
        auto score = [=](auto i) {
            return select(i < seen, scores(unit_pos, i) * P::exponent_scale(), limits<f32>::neg_infinity);
        };
        return let(var(peak), [=](auto before) {
            return block(for_(range(lit<keys>), [=](auto i) { return peak = max(peak, score(i)); }),
                         total *= exp2(before - peak),
                         for_(range(lit<keys>),
                              [=](auto i) {
                                  return let(exp2(score(i) - peak), [=](auto weight) {
                                      return block(total += weight, weights(0_c, unit_pos, i) = cast<T>(weight));
                                  });
                              }),
                         exp2(before - peak));
        });
    });

    static constexpr auto attend(auto batch, auto head, auto top) {
        using Piece = Line<f32, Sums::lanes>;
        return let(matrix<rows, size>,
                   matrix<keys, size>,
                   shared<f32, rows, keys + 1>,
                   matrix<rows, keys>,
                   shared<f32, rows>,
                   local<Piece, Sums::pieces>,
                   var(limits<f32>::min),
                   var<f32>(0_c),
                   [=](auto q, auto kv, auto scores, auto weights, auto factors, auto sums, auto peak, auto total) {
                       auto keep_scores = [=](auto piece, auto found) {
                           return unroll(range(lit<Scores::lanes>), [=](auto lane) {
                               return scores(Scores::row(piece), Scores::column(piece) + lane) = found[lane];
                           });
                       };
                       auto add_sums = [=](auto piece, auto found) {
                           return sums[piece] = sums[piece] * factors[Sums::row(piece)] + found;
                       };
                       auto take_block = [=](auto first) {
                           auto seen = saturating_sub(P::visible(top + unit_pos), first);
                           return block(load<keys>(kv, P::key, batch, P::key_head(head), first),
                                        product<Scores, size>(q, kv, keep_scores),
                                        load<keys>(kv, P::value, batch, P::key_head(head), first),
                                        if_(unit_pos < lit<rows>,
                                            factors[unit_pos] = weigh(scores, weights, seen, ref(peak), ref(total))),
                                        product<Sums, keys>(weights, kv, add_sums));
                       };
                       auto store = [=](auto piece) {
                           return P::template line_at<Sums::lanes>(P::output,
                                                                   batch,
                                                                   head,
                                                                   top + Sums::row(piece),
                                                                   Sums::column(piece)) =
                                      cast<T>(sums[piece] * factors[Sums::row(piece)]);
                       };
                       return block(
                           load<rows>(q, P::query, batch, head, top),
                           unroll(range(lit<Sums::pieces>), [=](auto piece) { return sums[piece] = empty<Piece>(); }),
                           for_(range(0_c, P::visible(top + lit<rows - 1>), lit<keys>), take_block),
                           if_(unit_pos < lit<rows>, factors[unit_pos] = share_of(total)),
                           wait_copies<0>,
                           sync_cube,
                           unroll(range(lit<Sums::pieces>), store));
                   });
    }

    static constexpr auto make() {
        return Scores::kernel_of(P::taking([] {
            auto tiles = div_ceil(P::queries(), lit<rows>);
            return when(P::all_in_lines(), over_cubes(tiles * P::heads() * P::query.shape(0_c), [=](auto index) {
                            return let(index / tiles / P::heads(),
                                       index / tiles % P::heads(),
                                       (tiles - 1_c - index % tiles) * lit<rows>,
                                       [](auto batch, auto head, auto top) { return attend(batch, head, top); });
                        }));
        }));
    }
};

template <class P, int plane_units = 32>
using FragmentAttention = TiledAttention<P, FragmentCore<typename P::T, {64, 32, 4, 1}, along_depth, plane_units, 16>,
                                         FragmentCore<typename P::T, {64, P::size, 4, 1}, {}, plane_units, 16>>;

// Within the 32 KiB that some devices have.
template <class P, int rows = sizeof(typename P::T) * P::size <= 256 ? 32 : 16>
using ScalarAttention = TiledAttention<P, ScalarCore<typename P::T, {rows, 32, 8, 16}, along_depth, 4, along_depth>,
                                       ScalarCore<typename P::T, {rows, P::size, 8, 16}, {}, 4, Layouts{}>>;

}  // namespace cubex::detail::blocks
