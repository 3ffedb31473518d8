// The greatest few of each row. A cube keeps the k greatest of a chunk, and those meet again until one chunk is left.
#pragma once
#include <cubex/kernels/common/calling.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::kernels {

/// The greatest k that `top_k` takes.
inline constexpr int most_top_k = 1024;

}  // namespace cubex::kernels

namespace cubex::detail::blocks {

template <class T, int rank, class KeyOf, class... Extra> struct Top {
    static_assert(rank == 2 || rank == 3, "cubex: top_k takes tensors of rank 2 or 3");
    static constexpr int units = 256;
    static constexpr int items = 16;
    static constexpr int chunk = units * items;
    using Input = InTensor<"input", T, rank>;
    using Kept = In<"kept", u32>;  // the indices that are left of each row; or none, for all
    using K = Scalar<"k", usize>;
    static constexpr Input input{};
    static constexpr auto length() { return input.shape(lit<rank - 1>); }
    static constexpr auto rows() { return input.shape(0_c) * select(lit<rank == 3>, input.shape(1_c), 1_c); }

    static constexpr auto at(auto x, auto row, auto column) {
        if constexpr (rank == 2) {
            return x(row, column);
        } else {
            return x(row / x.shape(1_c), row % x.shape(1_c), column);
        }
    }
    static constexpr auto key_at(auto row, auto column) {
        return cast<u32>(call_leading(KeyOf{}, at(input, row, column), Extra{}...));
    }
    static constexpr auto survivors(auto count, auto k) { return count / lit<chunk> * k + min(count % lit<chunk>, k); }

    // It finds the least key that is kept a bit at a time, by counting. Equal keys are then told apart by their
    // indices.
    static constexpr auto keep_greatest() {
        return strided(kernel(cube<units>, [](Input, Kept kept, Scalar<"count", usize> count, K k,
                                               Out<"greatest", u32> greatest, Extra...) {
            Let<"part", usize> part;
            Let<"row", usize> row;
            Let<"i", u32> i;
            Let<"bit", u32> bit;
            Let<"trial", u32> trial;
            Let<"found", u32> found;
            Let<"index", u32> index;
            Var<"least_key", u32> least_key;
            Var<"least_rank", u32> least_rank;
            Var<"passing", u32> passing;
            Var<"own", u32> own;
            VarOf<"keys", local<u32, items>> keys;
            VarOf<"ranks", local<u32, items>> ranks;  // the complements of the indices, or 0 past the end
            auto place = part * lit<chunk> + i * lit<units> + unit_pos;
            auto quota = cast<u32>(min(k, count - part * lit<chunk>));
            auto each = [=](auto... statements) { return unroll(i, range(lit<items>), statements...); };
            auto passes = [=](auto lowest_rank) {
                return keys[i] > least_key || (keys[i] == least_key && ranks[i] >= lowest_rank);
            };
            auto raise = [=](auto least, auto would_pass) {
                return for_(bit, reversed(range(32_c)),
                    if_(assume_uniform(passing == quota), break_),
                    own = 0_c,
                    trial = least | 1_c << bit,
                    each(own += cast<u32>(would_pass())),
                    found = cube_sum(own),
                    if_(found >= quota, block(least = trial, passing = found)));
            };
            auto take_greatest = block(each(own = max(own, keys[i])),
                least_key = cube_max(own),
                own = 0_c,
                each(own = max(own, select(keys[i] == least_key, ranks[i], 0_c))),
                least_rank = cube_max(own),
                passing = 1_c);
            return over_cubes(part, div_ceil(count, lit<chunk>), row, rows(),
                var(keys, ranks, least_key = 0_c, least_rank = 0_c, passing = lit<chunk>, own = 0_c),
                each(index = select(kept.len() == 0_c, cast<u32>(place), kept[row * count + place]),
                    ranks[i] = select(place < count, ~index, 0_c),
                    keys[i] = select(place < count, key_at(row, index), 0_c)),
                if_(k == 1_c, take_greatest),
                raise(least_key, [=] { return keys[i] >= trial; }),
                raise(least_rank, [=] { return passes(trial); }),
                own = 0_c,
                each(own += cast<u32>(passes(least_rank))),
                own = cube_exclusive_sum(own),
                each(if_(passes(least_rank),
                    block(greatest[row * survivors(count, k) + part * k + own] = ~ranks[i], own += 1_c))));
        }));
    }

    // Steps that call `use(kept)` with the indices of each row's k greatest, in no order. A k of 0 stands for all.
    static constexpr auto with_greatest(auto k, auto use) {
        Let<"room", u32[]> room;
        Let<"from", usize> from;
        Let<"to", usize> to;
        Let<"count", usize> count;
        Var<"side", usize> side;
        Var<"left", usize> left;
        auto half = rows() * survivors(length(), k);
        auto kept = [=] { return room.slice(from, from + select(count == length(), 0_c, rows() * count)); };
        return block(room = scratch<u32>(2_c * half),
            var(left = length(), side = 0_c),
            while_(k != 0_c && left > k,
                from = side * half,
                count = left,
                to = half - from,
                launch(keep_greatest(), input, kept(), count, k, room.slice(to, to + rows() * survivors(count, k)),
                    Extra{}...),
                left = survivors(count, k),
                side = 1_c - side),
            from = side * half,
            count = left,
            use(kept()));
    }

    // An element's place is the number of those that come before it.
    template <class Index> static constexpr auto put_in_order() {
        return strided(kernel(cube<units>, [](Input, Kept kept, OutTensor<"values", T, rank> values,
                                               OutTensor<"indices", Index, rank> indices, Extra...) {
            Let<"row", usize> row;
            Let<"i", usize> i;
            Let<"j", usize> j;
            Let<"index", u32> index;
            Let<"own", Line<u32, 2>> own;
            Let<"other", Line<u32, 2>> other;
            Var<"place", usize> place;
            VarOf<"all", shared<Line<u32, 2>, most_top_k>> all;
            auto k = values.shape(lit<rank - 1>);
            return over_cubes(row, rows(),
                var(all),
                for_(i, range(unit_pos, k, cube_dim),
                    index = select(kept.len() == 0_c, cast<u32>(i), kept[row * k + i]),
                    all[i] = line(key_at(row, index), index)),
                sync_cube,
                for_(i, range(unit_pos, k, cube_dim),
                    own = all[i],
                    var(place = 0_c),
                    for_(j, range(k),
                        other = all[j],
                        place += cast<usize>(other[0_c] > own[0_c] ||
                                             (other[0_c] == own[0_c] && other[1_c] < own[1_c]))),
                    at(values, row, place) = at(input, row, own[1_c]),
                    at(indices, row, place) = cast<Index>(own[1_c])));
        }));
    }

    template <class Index> static constexpr auto make() {
        return steps([](Input, OutTensor<"values", T, rank> values, OutTensor<"indices", Index, rank> indices,
                         Extra... extra) {
            auto k = values.shape(lit<rank - 1>);
            auto finish = [=](auto kept) {
                return launch(put_in_order<Index>(), input, kept, values, indices, extra...);
            };
            auto body = if_(values.len() != 0_c, with_greatest(k, finish));
            return expects_shape<rank>(values, indices,
                expects_shape<rank - 1>(input, values,
                    expects(k <= length(), expects(k <= lit<most_top_k>, std::move(body)))));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The k greatest elements along the last axis and their indices: the greatest first, and of equal ones the earliest.
/// Its launcher takes `(input, values, indices, extra...)`, of rank 2 or 3. The outputs' last extent is k, up to 1,024.
/// The order is by `key_of(x, extra...)`, an unsigned integer of up to 32 bits.
template <class T, class Index, int rank = 2, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto top_k(KeyOf = {}) {
    static_assert(sizeof(detail::blocks::ResultOf<KeyOf, detail::blocks::Any<T>, Extra...>) <= 4,
        "cubex: the keys of top_k have up to 32 bits");
    return any_plane_size(detail::blocks::Top<T, rank, KeyOf, Extra...>::template make<Index>());
}

}  // namespace cubex::kernels
