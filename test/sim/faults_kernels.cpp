// Kernels with the other faults that the simulator finds, each beside the twin that mends it.
#include "twins.hpp"

using namespace cubex::lang;

namespace {

constexpr auto own = cast<u32>(unit_pos);

template <bool mended>
constexpr auto half_filled = kernel(cube<8>, [](Out<"y", u32> y) {
    return let(shared<u32, 8>, [=](auto tile) {
        return block(if_(unit_pos < lit<(mended ? 8 : 7)>, tile[unit_pos] = own),
                     sync_cube,
                     y[absolute_pos] = tile[7_c - unit_pos]);
    });
});

template <bool mended>
constexpr auto never_zeroed = kernel(cube<8>, [](Out<"y", u32> y) {
    return let(shared<u32, 1>, [=](auto count) {
        return block(if_(lit<mended> && unit_pos == 0_c, count[0_c] = 0_c),
                     sync_cube,
                     atomic_add(count[0_c], 1_c),
                     sync_cube,
                     y[absolute_pos] = count[0_c]);
    });
});

// What an earlier cube left is not this one's.
template <bool mended>
constexpr auto from_another_cube = kernel(cube<1>, [](Out<"y", u32> y) {
    return let(shared<u32, 1>, [=](auto kept) {
        return block(if_(lit<mended> || cube_pos == 0_c, kept[0_c] = 5_c), y[cube_pos] = kept[0_c]);
    });
});

template <bool mended>
constexpr auto from_last_turn = kernel(cube<1>, [](Out<"y", u32> y) {
    return for_(range(2_c), [=](auto turn) {
        return let(shared<u32, 1>, [=](auto kept) {
            return block(if_(lit<mended> || turn == 0_c, kept[0_c] = 5_c), y[cube_pos] += kept[0_c], sync_cube);
        });
    });
});

template <bool mended>
constexpr auto short_loop = kernel(cube<4>, [](Out<"y", u32> y) {
    return let(local<u32, 4>, [=](auto part) {
        return block(for_(range(lit<(mended ? 4 : 3)>), [=](auto i) { return part[i] = i; }),
                     y[absolute_pos] = part[unit_pos]);
    });
});

template <bool mended>
constexpr auto one_past = unchecked(
    kernel(cube<1>, [](Out<"y", u32> y) { return if_(cube_pos == 0_c, y[y.len() - lit<(mended ? 1 : 0)>] = 1_c); }));

template <bool mended>
constexpr auto before_start = kernel(cube<4>, [](Out<"y", u32> y) {
    return let(shared<u32, 4>, [=](auto tile) {
        auto left = cast<i32>(unit_pos) - 1_c;
        return block(tile[unit_pos] = own,
                     sync_cube,
                     if_(lit<!mended> || left >= 0_c, y[absolute_pos] = tile.unchecked(left)));
    });
});

template <bool mended>
constexpr auto past_slice = kernel(cube<1>, [](Out<"y", u32> y) {
    return if_(cube_pos == 0_c, y.slice(2_c, 6_c).unchecked(lit<(mended ? 3 : 4)>) = 1_c);
});

template <bool mended>
constexpr auto in_branch = kernel(cube<8>, [](Out<"y", u32> y) {
    return block(if_(assume_uniform(unit_pos < lit<(mended ? 8 : 5)>), sync_cube), y[absolute_pos] = 1_c);
});

template <bool mended>
constexpr auto ended_early = kernel(cube<128>, [](Out<"y", u32> y) {
    return block(if_(assume_uniform(lit<!mended> && unit_pos >= 64_c), terminate_), sync_cube, y[absolute_pos] = 1_c);
});

template <bool mended>
constexpr auto two_barriers = kernel(cube<128>, [](Out<"y", u32> y) {
    return if_(assume_uniform(select(lit<mended>, cube_pos, unit_pos) < 64_c),
               block(sync_cube, y[absolute_pos] = 1_c),
               sync_cube);
});

template <bool mended>
constexpr auto other_turn = kernel(cube<128>, [](Out<"y", u32> y) {
    return for_(range(2_c), [=](auto turn) {
        return if_(assume_uniform(turn == select(lit<mended>, 0_c, own / 64_c)),
                   block(sync_cube, y[absolute_pos] = 1_c));
    });
});

template <bool mended>
constexpr auto never_raised = kernel(cube<1>, [](Out<"y", u32> y) {
    return block(if_(cube_pos == 2_c, atomic_store(y[lit<(mended ? 0 : 1)>], 1_c)),
                 loop(if_(atomic_load(y[0_c]) != 0_c, break_)));
});

// The unit that has the lock waits at the end of the loop for those that want it.
template <bool mended>
constexpr auto lock_in_plane = kernel(cube<2>, [](Out<"y", u32> y) {
    return if_(lit<!mended> || unit_pos == 0_c,
               block(loop(if_(atomic_compare_exchange(y[0_c], 0_c, 1_c, order::acquire) == 0_c, break_)),
                     y[1_c] += 1_c,
                     atomic_store(y[0_c], 0_c, order::release)));
});

template <bool mended>
constexpr auto raised_after_barrier = kernel(cube<128>, [](Out<"y", u32> y) {
    auto raises = unit_pos == 127_c;
    return block(if_(lit<mended> && raises, atomic_store(y[cube_pos], 1_c)),
                 if_(unit_pos == 0_c, loop(if_(atomic_load(y[cube_pos]) != 0_c, break_))),
                 sync_cube,
                 if_(raises, atomic_store(y[cube_pos], 1_c)));
});

// A walk whose stack is too small reads a zero for what it pushed, and so starts again from the root.
template <bool mended>
constexpr auto overflows_stack = kernel(cube<1>, [](Out<"y", u32> y) {
    return let(local < u32, mended ? 8 : 2 >, var(1_c), var(0_c), [=](auto stack, auto depth, auto visits) {
        auto visit = [=](auto node) {
            return if_(node < 7_c,
                       block(stack[depth] = 2_c * node + 1_c, stack[depth + 1_c] = 2_c * node + 2_c, depth += 2_c));
        };
        return block(stack[0_c] = 0_c,
                     while_(depth > 0_c, block(depth -= 1_c, visits += 1_c, let(stack[depth], visit))),
                     y[cube_pos] = visits);
    });
});

template <bool mended>
constexpr auto skips_end = kernel(cube<1>, [](Out<"y", u32> y) {
    return let(var(0_c), [=](auto n) { return block(while_(n != lit<(mended ? 10 : 9)>, n += 2_c), y[cube_pos] = n); });
});

// Each turn of an unroll declares an array of its own, so the next may be written while this one is read.
constexpr auto unrolled_arrays = kernel(cube<64>, [](Out<"y", u32> y) {
    return unroll(range(2_c), [=](auto turn) {
        return let(shared<u32, 64>, [=](auto tile) {
            return block(tile[unit_pos] = own + turn, sync_cube, y[absolute_pos] += tile[63_c - unit_pos]);
        });
    });
});

constexpr auto tickets =
    kernel(cube<64>, [](Out<"y", u32> y) { return y[absolute_pos + 1_c] = atomic_add(y[0_c], 1_c); });

constexpr auto planes = kernel(cube<67>, [](Out<"y", u32> y) {
    return block(y[unit_pos] = plane_sum(cast<u32>(1_c)), y[unit_pos + 67_c] = cube_inclusive_sum(own));
});

constexpr auto far_apart = kernel(cube<64>, [](Out<"y", u32> y) { return y[absolute_pos * (y.len() / 64_c)] = 1_c; });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           TWINS(half_filled),
                           TWINS(never_zeroed),
                           TWINS(from_another_cube),
                           TWINS(from_last_turn),
                           TWINS(short_loop),
                           TWINS(one_past),
                           TWINS(before_start),
                           TWINS(past_slice),
                           TWINS(in_branch),
                           TWINS(ended_early),
                           TWINS(two_barriers),
                           TWINS(other_turn),
                           TWINS(never_raised),
                           TWINS(lock_in_plane),
                           TWINS(overflows_stack),
                           TWINS(raised_after_barrier),
                           TWINS(skips_end),
                           launcher("unrolled_arrays", unrolled_arrays),
                           launcher("tickets", tickets),
                           launcher("planes", planes),
                           launcher("far_apart", far_apart),
                           launcher("for_cuda", only_for<target::cuda>(tickets)));
}
