// A segmented sort that stays balanced whatever the lengths. A first launch cuts the keys into pieces that fit a tile:
// packs of whole segments, and chunks of long ones. A cube sorts each piece. Then the chunks of a long segment are
// merged, in as many launches as one segment of all the keys would need. Those that no segment needs return at once.
#pragma once
#include <cubex/kernels/segments/merging.hpp>

namespace cubex::detail::blocks::segments {

template <class K, class Index, class KeyOf, class Values, class Parameters> struct Sorting;

// `V` is the type of the values, if there are any.
template <class K, class Index, class KeyOf, class... V, class... Extra>
struct Sorting<K, Index, KeyOf, List<V...>, List<Extra...>> {
    using Key = ResultOf<KeyOf, Any<K>, Extra...>;
    static_assert(Int<Key> && !std::is_signed_v<Key>,
        "cubex: the key of a sort must be an unsigned integer: see ordered_bits");
    using M = Merging<Key>;
    using Cuts = Offsets<Index>;
    static constexpr auto capacity = lit<M::capacity>;
    // A pack holds the segments that begin in one window, but for a last one that does not fit.
    static constexpr auto window = lit<M::capacity / 8 * 7>;

    // A pack is its begin and end, and the first and the end of its cuts. A chunk is the begin and the end of its
    // segment, and its own begin. The packs come first, one for each window.
    using Piece = Line<u32, 4>;
    static constexpr auto chunk_count = 0_c;
    static constexpr auto longest = 1_c;
    static constexpr auto is_malformed = 2_c;

    // The output and the spare memory. A long segment begins on the side from which its last merge reaches the output.
    using KeySides = Sequence<Out<"key_sides", K>, 2>;
    template <class U> using ValueSides = Sequence<Out<"value_sides", U>, 2>;
    template <class U> using Given = In<"values", U, in_place>;
    template <class U> using Spare = Let<"spare_values", U[]>;
    template <class U> using Moved = VarOf<"moved_values", local<U, M::items>>;
    static constexpr auto merges_for(auto length) { return 32_c - leading_zeros((length - 1_c) / capacity); }

    static constexpr auto key_of = fn<"key_of">([](auto x) { return call_leading(KeyOf{}, x, Extra{}...); });

    static constexpr auto cut_pieces() {
        return kernel([](typename Cuts::Parameter offsets, Out<"pieces", Piece> pieces, Out<"status", u32> status,
                          Scalar<"count", u32> count) {
            Let<"task", usize> task;
            Let<"first", u32> first;
            Let<"stop", u32> stop;
            Let<"kept", u32> kept;
            auto windows = pieces.len() / 3_c;
            auto cut = [=](auto j) { return Cuts::cut(j, count); };
            auto cuts_before = [=](auto place) {
                return partition_point(Cuts::cuts - 1_c, fn([=](auto j) { return cut(j) < place; }));
            };
            auto add_chunk = [=](auto segment, auto begin) {
                return pieces[windows + atomic_add(status[chunk_count], 1_c)] =
                           line(cut(segment), cut(segment + 1_c), begin, 0_c);
            };
            auto start = cast<u32>(task) * window;
            auto end = start + min(count - start, window);
            auto next_chunk = cut(first - 1_c) + div_ceil(start - cut(first - 1_c), capacity) * capacity;
            auto cut_window = block(
                first = cuts_before(start),
                stop = cuts_before(end),
                kept = stop - cast<u32>(stop > first && cut(stop) - cut(first) > capacity),
                pieces[task] = line(cut(first), cut(kept), first, kept),
                if_(kept != stop,
                    block(add_chunk(kept, cut(kept)), atomic_max(status[longest], cut(stop) - cut(kept)))),
                if_(first != 0_c && next_chunk < min(cut(first), end), add_chunk(first - 1_c, next_chunk)));
            auto check = block(
                Cuts::template check<true>(cast<u32>(task), count),
                if_(!Cuts::template is_sound<true>(cast<u32>(task), count), atomic_store(status[is_malformed], 1_c)));
            return over(task, max(windows, offsets.len()),
                if_(task < offsets.len(), std::move(check)),
                if_(task < windows, std::move(cut_window)));
        });
    }

    // Moves the elements that the tile's first `count` items stand for. `source(place)` is where one lies.
    static constexpr auto move_elements(auto count, auto source, auto begin, auto side, auto keys, auto... values) {
        Let<"index", u32> index;
        VarOf<"moved_keys", local<K, M::items>> moved;
        auto i = M::i;
        return block(
            var(moved, Moved<V>{}...),
            M::each_item(
                index = source(M::place_of(M::tile.unchecked(min(M::striped, count - 1_c)))),
                moved[i] = keys.unchecked(index),
                Moved<V>{}[i] = values.unchecked(index)...),
            sync_cube,  // the sort may be in place, and the tile is used again
            M::each_item(
                if_(M::striped < count,
                    block(KeySides{}[side].unchecked(begin + M::striped) = moved[i],
                        ValueSides<V>{}[side].unchecked(begin + M::striped) = Moved<V>{}[i]...))));
    }

    static constexpr auto load_items(auto count, auto source, auto keys) {
        VarOf<"loaded", local<K, M::items>> loaded;
        return block(
            var(loaded),
            M::each_item(loaded[M::i] = keys.unchecked(source(min(M::striped, count - 1_c)))),
            M::each_item(M::tile.unchecked(M::striped) =
                             select(M::striped < count, M::item(0_c, key_of(loaded[M::i]), M::striped), M::beyond())));
    }

    static constexpr auto sort_pieces() {
        return kernel(cube<units>, [](In<"keys", K, in_place> keys, Given<V>... values, typename Cuts::Parameter,
                                       In<"pieces", Piece> pieces, In<"status", u32> status, KeySides, ValueSides<V>...,
                                       Extra...) {
            Let<"nth", usize> nth;
            Let<"piece", Piece> piece;
            Let<"begin", u32> begin;
            Let<"count", u32> count;
            Let<"j", u32> j;
            Let<"heads", u32> heads;
            Let<"earlier", u32> earlier;
            Let<"longest_segment", u32> longest_segment;
            Var<"most", u32> most;
            VarOf<"marks", shared<u32, units>> marks;
            auto windows = pieces.len() / 3_c;
            auto is_pack = nth < windows;
            auto head = cast<u32>(Cuts::given(j)) - begin;
            auto source = [=](auto place) { return begin + std::move(place); };
            auto side = select(is_pack, 0_c, merges_for(piece[1_c] - piece[0_c]) % 2_c);
            auto sort = block(
                var(M::tile, M::held, marks),
                marks.unchecked(unit) = 0_c,
                sync_cube,  // before any unit marks another's word
                load_items(count, source, keys),
                var(most = select(is_pack, 0_c, count)),
                for_(j, range(piece[2_c] + unit, piece[3_c], lit<units>),
                    most = max(most, cast<u32>(Cuts::given(j + 1_c) - Cuts::given(j))),
                    atomic_or(marks[head / lit<M::items>], 1_c << head % lit<M::items>)),
                sync_cube,  // a unit sorts what others loaded and marked
                heads = marks.unchecked(unit),
                M::each_item(M::held[M::i] = M::tile.unchecked(M::first_own + M::i)),
                earlier = cube_exclusive_sum(count_ones(heads)),
                M::each_item(M::held[M::i] =
                                 M::in_segment(M::held[M::i], earlier + count_ones(heads << (31_c - M::i)))),
                longest_segment = cube_max(most),
                M::sort(count, longest_segment),
                move_elements(count, source, begin, side, keys, values...));
            auto take = block(
                piece = pieces[nth],
                begin = select(is_pack, piece[0_c], piece[2_c]),
                count = min(piece[1_c] - begin, capacity),
                if_(count != 0_c, sort));
            return over_cubes(nth, pieces.len(),
                if_(status[is_malformed] == 0_c && nth < windows + status[chunk_count], take));
        });
    }

    // Each chunk takes its place in the merge of two runs of 2^level chunks.
    static constexpr auto merge_chunks() {
        return kernel(cube<units>, [](In<"chunks", Piece> chunks, In<"status", u32> status, KeySides key_sides,
                                       ValueSides<V>... value_sides, Scalar<"level", u32> level, Extra...) {
            Let<"position", usize> position;
            Let<"nth", u32> nth;
            Let<"chunk", Piece> chunk;
            Let<"side", u32> side;
            Let<"keys", K[]> keys;
            Let<"begin", u32> begin;
            Let<"middle", u32> middle;
            Let<"end", u32> end;
            Let<"count", u32> count;
            Let<"bounds", Line<u32, 2>> bounds;  // of the chunk
            Let<"taken", Line<u32, 2>> taken;    // where the first run has got to at each
            auto run = capacity << level;
            auto opposite = [=](auto lane, auto place) { return middle + (bounds[lane] - place); };
            auto is_earlier = fn([=](auto lane, auto place) {
                return key_of(keys.unchecked(place)) <= key_of(keys.unchecked(opposite(lane, place) - 1_c));
            });
            auto from_first = taken[1_c] - taken[0_c];
            auto source = fn([=](auto place) {
                return place + select(place < from_first, taken[0_c], opposite(0_c, taken[0_c]) - from_first);
            });
            auto merge = block(
                side = (merges_for(chunk[1_c] - chunk[0_c]) - level) % 2_c,
                keys = key_sides[side],
                begin = chunk[0_c] + ((chunk[2_c] - chunk[0_c]) / capacity >> level >> 1_c) * 2_c * run,
                middle = begin + min(chunk[1_c] - begin, run),
                end = middle + min(chunk[1_c] - middle, run),
                count = min(end - chunk[2_c], capacity),
                bounds = line(chunk[2_c], chunk[2_c] + count),
                taken = search_together<64>(max(saturating_sub(bounds, end - middle), begin), min(bounds, middle),
                    is_earlier),
                load_items(count, source, keys),
                sync_cube,  // a unit merges what others loaded
                var(M::held),
                if_(M::first_own < count, M::merge(0_c, from_first, count)),
                sync_cube,  // and all have done so before the tile is overwritten
                if_(M::first_own < count, M::put_held()),
                sync_cube,
                move_elements(count, source, chunk[2_c], 1_c - side, keys, value_sides[side]...));
            auto is_needed = status[is_malformed] == 0_c && status[longest] > run;
            return over_cubes(position, min(chunks.len(), 8_c * device_cores),
                var(M::tile),
                for_(nth,
                    range(cast<u32>(position), select(is_needed, status[chunk_count], 0_c), cast<u32>(cube_count)),
                    chunk = chunks[nth],
                    if_(chunk[1_c] - chunk[0_c] > run, merge)));
        });
    }

    static constexpr auto make() {
        return steps([](In<"keys", K, in_place> keys, Given<V>... values, typename Cuts::Parameter offsets,
                         Out<"sorted_keys", K> sorted_keys, Out<"sorted_values", V>... sorted_values, Extra... extra) {
            Let<"pieces", Piece[]> pieces;
            Let<"status", u32[]> status;
            Let<"spare_keys", K[]> spare_keys;
            Let<"level", u32> level;
            auto windows = div_ceil(keys.len(), window);
            auto spare = select(keys.len() > capacity, keys.len(), 0_c);
            auto run = block(
                pieces = scratch<Piece>(3_c * windows),
                status = scratch<u32>(3_c),
                spare_keys = scratch<K>(spare),
                Spare<V>{} = scratch<V>(spare)...,
                launch(clear<u32>, status),
                launch(cut_pieces(), offsets, pieces, status, cast<u32>(keys.len())),
                launch(sort_pieces(), keys, values..., offsets, pieces, status, sorted_keys, spare_keys,
                    sorted_values..., Spare<V>{}..., extra...),
                for_(level, range(merges_for(cast<u32>(max(keys.len(), 1_c)))),
                    launch(merge_chunks(), pieces.slice(windows, pieces.len()), status, sorted_keys, spare_keys,
                        sorted_values..., Spare<V>{}..., level, extra...)));
            return expects(offsets.len() != 0_c,
                expects_room(max(keys.len(), offsets.len()),
                    maps::same_lengths(run, keys, sorted_keys, values..., sorted_values...)));
        });
    }
};

}  // namespace cubex::detail::blocks::segments
