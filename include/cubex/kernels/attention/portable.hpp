// Attention for any device. A cube has some queries, and passes once over their keys. Scores go through shared memory,
// where a unit works out the softmax of each row, so nothing depends on how a core holds its sums.
#pragma once
#include <cubex/kernels/attention/problem.hpp>
#include <cubex/kernels/products/cores.hpp>

namespace cubex::detail::blocks {

// The two cores multiply queries by keys, and weights by values.
template <class P, class Scores, class Sums> struct TiledAttention {
    using T = typename P::T;
    static constexpr int rows = Scores::rows;
    static constexpr int keys = Scores::columns;
    static constexpr int size = P::size;
    static constexpr int longest_run = sizeof(T) == 4 ? 4 : 64;  // of blocks in one sum, whose rounding errors add up
    template <int height, int width> static constexpr auto matrix = Stages<T, 1, height, width, false>::padded();

    template <int height> using Copy = Copier<height, size, P::lanes, Scores::units>;

    template <int height> static constexpr auto lines_of(auto x, auto batch, auto head, auto first) {
        return [=](auto turn) {
            return P::line_at(x, batch, head, first + Copy<height>::row(turn), Copy<height>::column());
        };
    }

    static constexpr auto score(auto q, auto k, auto scores) {
        constexpr int lanes = std::min(Scores::lanes, 4);
        auto keep = [=](auto piece, auto found) {
            return unroll(range(0_c, lit<Scores::lanes>, lit<lanes>), [=](auto first) {
                return as_lines<lanes>(tile_of<rows, keys>(scores, 0_c, 0_c))
                           .unchecked(Scores::row(piece), (Scores::column(piece) + first) / lit<lanes>) =
                           make_line<lanes>([=](auto lane) { return found[first + lane]; });
            });
        };
        return let(Scores::sums, [=](auto sums) {
            return block(Scores::clear(sums),
                Scores::template multiply<size>(sums, q, k, 0_c),
                Scores::each(sums, keep));
        });
    }

    // This unit's row, of which it sees so many. Gives the factor by which its earlier weights have shrunk. That is
    // seldom other than 1, since `peak` moves only for a weight that would pass 2^8.
    static constexpr auto weigh = fn([](auto scores, auto weights, auto seen, auto peak, auto total) {
        auto own = [](auto array, auto... stage) {
            return [=](auto i) {
                return as_lines<4>(tile_of<rows, keys>(array, stage..., 0_c, 0_c)).unchecked(unit_pos, i);
            };
        };
        auto fours = range(lit<keys / 4>);
        return let(local<Line<f32, 4>, keys / 4>, var(peak), var(peak), [=](auto scaled, auto before, auto top) {
            auto read = [=](auto i) {
                auto is_seen = make_line<4>([=](auto lane) { return 4_c * i + lane < seen; });
                return block(
                    scaled[i] =
                        select(std::move(is_seen), own(scores)(i) * P::exponent_scale(), limits<f32>::neg_infinity),
                    top = max(top, lane_max(scaled[i])));
            };
            auto write = [=](auto i) {
                return let(cast<T>(fast::exp2(scaled[i] - peak) * lit<1 << P::gain(7)>), [=](auto weight) {
                    return block(total += lane_sum(cast<f32>(weight)), own(weights, 0_c)(i) = weight);
                });
            };
            return block(unroll(fours, read),
                peak = select(top - peak > 8_c, top, peak),
                let(select(peak == before, 1_c, fast::exp2(before - peak)),
                    [=](auto factor) { return block(total *= factor, unroll(fours, write), factor); }));
        });
    });

    // Products gather in the core's `recent` sums, and join the `earlier` ones after a run of blocks, or when some row
    // has a factor. Keys and values take turns in one tile, while the next wait in registers.
    static constexpr auto attend(auto batch, auto head, auto top) {
        using Piece = Line<f32, Sums::lanes>;
        auto run = [=](auto q,
                       auto kv,
                       auto scores,
                       auto weights,
                       auto factors,
                       auto shrunk_at,
                       auto next,
                       auto recent,
                       auto earlier,
                       auto peak,
                       auto total) {
            auto fetch = [=](auto x, auto first) {
                return Copy<keys>::load(next, lines_of<keys>(x, batch, P::key_head(head), first));
            };
            auto each_scaled = [=](auto visit) {
                return Sums::each(recent, [=](auto piece, auto found) {
                    return visit(piece, (earlier[piece] + found) * factors[Sums::row(piece)]);
                });
            };
            auto take_block = [=](auto first) {
                auto seen = saturating_sub(P::visible(top + unit_pos), first);
                auto mark = cast<u32>(first / lit<keys>) + 1_c;
                auto note = [=](auto factor) {
                    return block(factors[unit_pos] = factor, if_(factor != 1_c, atomic_store(shrunk_at[0_c], mark)));
                };
                auto keep = [=](auto piece, auto sums) { return earlier[piece] = std::move(sums); };
                return block(Copy<keys>::store(kv, next),
                    fetch(P::value, first),
                    sync_cube,
                    score(q, kv, scores),
                    sync_cube,
                    Copy<keys>::store(kv, next),
                    fetch(P::key, first + lit<keys>),
                    if_(unit_pos < lit<rows>, let(weigh(scores, weights, seen, ref(peak), ref(total)), note)),
                    sync_cube,
                    if_(assume_uniform(shrunk_at[0_c] == mark) || mark % lit<longest_run> == 0_c,
                        block(each_scaled(keep), Sums::clear(recent))),
                    Sums::template multiply<keys>(recent, weights, kv, 0_c),
                    sync_cube);
            };
            auto store = [=](auto piece, auto sums) {
                return P::template line_at<Sums::lanes>(P::output,
                           batch,
                           head,
                           top + Sums::row(piece),
                           Sums::column(piece)) = cast<T>(std::move(sums));
            };
            return block(Copy<rows>::copy(q, 0_c, lines_of<rows>(P::query, batch, head, top)),
                commit_copies,
                fetch(P::key, 0_c),
                if_(unit_pos == 0_c, shrunk_at[0_c] = 0_c),
                Sums::clear(recent),
                unroll(range(lit<Sums::pieces>), [=](auto piece) { return earlier[piece] = empty<Piece>(); }),
                wait_copies<0>,
                for_(range(0_c, P::visible(top + lit<rows - 1>), lit<keys>), take_block),
                if_(unit_pos < lit<rows>, factors[unit_pos] = share_of(total)),
                sync_cube,
                each_scaled(store));
        };
        return let(matrix<rows, size>,
            matrix<keys, size>,
            shared<f32, rows, keys + 4>,
            matrix<rows, keys>,
            shared<f32, rows>,
            shared<u32, 1>,
            Copy<keys>::registers,
            Sums::sums,
            local<Piece, Sums::pieces>,
            var(limits<f32>::min),
            var<f32>(0_c),
            run);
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
