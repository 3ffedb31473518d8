// Kernels with a data race, each beside the twin that mends it.
#include "twins.hpp"

using namespace cubex::lang;

namespace {

constexpr auto own = cast<u32>(unit_pos);

template <bool mended>
constexpr auto read_too_soon = kernel(cube<64>, [](Out<"y", u32> y) {
    VarOf<"tile", shared<u32, 64>> tile;
    return block(var(tile), tile[unit_pos] = own, only_if<mended>(sync_cube), y[absolute_pos] = tile[63_c - unit_pos]);
});

template <bool mended>
constexpr auto written_too_soon = kernel(cube<64>, [](Out<"y", u32> y) {
    return let(shared<u32, 64>, [=](auto tile) {
        return for_(range(2_c), [=](auto turn) {
            return block(tile[unit_pos] = own + turn,
                         sync_cube,
                         y[absolute_pos] += tile[63_c - unit_pos],
                         only_if<mended>(sync_cube));
        });
    });
});

// The units of a plane are not in step unless they say so.
template <bool mended>
constexpr auto in_step = kernel(cube<2>, [](Out<"y", u32> y) {
    return let(shared<u32, 2>, [=](auto pair) {
        return block(pair[unit_pos] = own, only_if<mended>(sync_plane), y[absolute_pos] = pair[unit_pos ^ 1_c]);
    });
});

template <bool mended>
constexpr auto across_planes = kernel(cube<128>, [](Out<"y", u32> y) {
    return let(shared<u32, 128>, [=](auto tile) {
        return block(tile[unit_pos] = own,
                     sync_plane,
                     only_if<mended>(sync_cube),
                     y[absolute_pos] = tile[unit_pos ^ 64_c]);
    });
});

// Unit 1 is not at the sync_plane.
template <bool mended>
constexpr auto left_out = kernel(cube<2>, [](Out<"y", u32> y) {
    return let(shared<u32, 2>, [=](auto pair) {
        return block(pair[unit_pos] = own,
                     if_(lit<mended> || unit_pos == 0_c, sync_plane),
                     y[absolute_pos] = pair[unit_pos ^ 1_c]);
    });
});

template <bool mended>
constexpr auto same_element =
    kernel(cube<8>, [](Out<"y", u32> y) { return y[select(lit<mended>, absolute_pos, absolute_pos / 2_c)] = own; });

template <bool mended>
constexpr auto across_cubes = kernel(cube<8>, [](Out<"y", u32> y) {
    return block(sync_cube, y[select(lit<mended>, absolute_pos, unit_pos)] = own, sync_cube);
});

template <bool mended>
constexpr auto plain_counter = kernel(
    cube<8>, [](Out<"y", u32> y) { return if_(lit<mended>, block(atomic_add(y[3_c], 1_c), block()), y[3_c] += 1_c); });

template <bool mended>
constexpr auto reads_counter = kernel(cube<8>, [](Out<"y", u32> y) {
    return block(atomic_add(y[cube_pos], 1_c), only_if<mended>(sync_cube), y[absolute_pos + 8_c] = y[cube_pos]);
});

// The line of each unit holds the scalar of another.
template <bool mended>
constexpr auto through_lines = kernel(cube<4>, [](Out<"y", u32> y) {
    return block(as_lines<4>(y)[absolute_pos] = line(own, own, own, own),
                 only_if<mended>(sync_cube),
                 y[cube_pos * 16_c + unit_pos] = 9_c);
});

// Cube 1 writes, and then raises a flag for which cube 0 waits.
template <class Raise, class Look, class After> constexpr auto passing(Raise raise, Look look, After after) {
    return kernel(cube<1>, [=](Out<"y", u32> y) {
        return block(if_(cube_pos == 1_c, block(y[1_c] = 7_c, raise(y))),
                     if_(cube_pos == 0_c, block(loop(if_(look(y) != 0_c, break_)), after(), y[2_c] = y[1_c])));
    });
}

constexpr auto relaxed_store = [](auto y) { return atomic_store(y[0_c], 1_c); };
constexpr auto releasing_store = [](auto y) { return atomic_store(y[0_c], 1_c, order::release); };
constexpr auto relaxed_load = [](auto y) { return atomic_load(y[0_c]); };
constexpr auto acquiring_load = [](auto y) { return atomic_load(y[0_c], order::acquire); };
constexpr auto nothing = [] { return block(); };

template <class Fence> constexpr auto fenced(Fence) {
    return passing([](auto y) { return block(Fence{}, atomic_store(y[0_c], 1_c)); },
                   relaxed_load,
                   [] { return Fence{}; });
}

// A release covers only what came before it.
template <bool mended>
constexpr auto after_release =
    passing([](auto y) { return block(releasing_store(y), if_(lit<!mended>, y[1_c] = 8_c)); }, acquiring_load, nothing);

// One unit of each cube takes a ticket for all, and the last cube reads what the others wrote.
template <bool mended>
constexpr auto for_the_cube = kernel(cube<16>, [](Out<"y", u32> y) {
    return let(shared<u32, 1>, [=](auto ticket) {
        return block(y[absolute_pos + 1_c] = 1_c,
                     only_if<mended>(sync_cube),
                     if_(unit_pos == 0_c, ticket[0_c] = atomic_add(y[0_c], 1_c, order::acq_rel)),
                     sync_cube,
                     if_(ticket[0_c] + 1_c == cube_count, for_(range(cube_count), [=](auto other) {
                             return y[unit_pos + 200_c] += y[other * 16_c + unit_pos + 1_c];
                         })));
    });
});

template <bool mended>
constexpr auto locked = kernel(cube<4>, [](Out<"y", u32> y) {
    auto unlock = if_(lit<mended>, atomic_store(y[0_c], 0_c, order::release), atomic_store(y[0_c], 0_c));
    return loop(if_(atomic_compare_exchange(y[0_c], 0_c, 1_c, order::acquire) == 0_c,
                    block(y[1_c] += 1_c, std::move(unlock), break_)));
});

template <bool mended>
constexpr auto shifted = kernel(cube<8>, [](In<"x", u32, in_place> x, Out<"y", u32> y) {
    return y[absolute_pos] = x[absolute_pos + lit<(mended ? 0 : 1)>] + 1_c;
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           TWINS(read_too_soon),
                           TWINS(written_too_soon),
                           TWINS(in_step),
                           TWINS(across_planes),
                           TWINS(left_out),
                           TWINS(same_element),
                           TWINS(across_cubes),
                           TWINS(plain_counter),
                           TWINS(reads_counter),
                           TWINS(through_lines),
                           TWINS(after_release),
                           TWINS(for_the_cube),
                           TWINS(locked),
                           TWINS(shifted),
                           launcher("no_release", passing(relaxed_store, acquiring_load, nothing)),
                           launcher("no_acquire", passing(releasing_store, relaxed_load, nothing)),
                           launcher("release_acquire", passing(releasing_store, acquiring_load, nothing)),
                           launcher("cube_fences", fenced(fence_cube)),
                           launcher("device_fences", fenced(fence)));
}
