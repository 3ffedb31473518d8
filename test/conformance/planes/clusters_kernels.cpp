// Cubes that reach each other's shared memory.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <int cubes>
constexpr auto positions = kernel(cube<4>, cluster<cubes>, resident<2>, [](Out<"y", u32> y) {
    return if_(unit_pos == 0_c, y[cube_pos] = cast<u32>(cluster_dim * 10_c + cube_pos_cluster));
});

// Each unit reads a line of the cube that it is given, and a byte that the cube before wrote here.
template <int cubes>
constexpr auto exchange = kernel(cube<40>, cluster<cubes>, [](In<"owners", u32> owners, Out<"y", u32> y) {
    return over_cubes(y.len() / 40_c, [=](auto cube) {
        return let(shared<u32, 160>, shared<u8, 40>, [=](auto words, auto bytes) {
            auto own = cast<u32>(absolute_pos);
            return block(
                as_lines<4>(words)[unit_pos] = line(own, 0_c, 0_c, 1_c),
                sync_cluster,
                shared_of(bytes, (cube_pos_cluster + 1_c) % cluster_dim)[unit_pos] = cast<u8>(cube),
                let(lane_sum(as_lines<4>(shared_of(words, owners[unit_pos]))[39_c - unit_pos]), [=](auto read) {
                    return block(sync_cluster, y[own] = read + 1000_c * cast<u32>(bytes[unit_pos]));
                }));
        });
    });
});

template <int cubes>
constexpr auto tally = kernel(cube<64>, cluster<cubes>, [](Out<"y", u32> y) {
    return let(shared<u32, 1>, [=](auto total) {
        return block(if_(unit_pos == 0_c, total[0_c] = 0_c),
                     sync_cluster,
                     atomic_add(shared_of(total, 0_c)[0_c], cast<u32>(cube_pos), order::release),
                     sync_cluster,
                     if_(unit_pos == 0_c, y[cube_pos] = total[0_c]));
    });
});

}  // namespace

// Where there are no clusters, each launcher has a variant whose cubes are alone.
int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("positions", positions<3>, positions<1>),
                           launcher("exchange", exchange<4>, exchange<1>),
                           launcher("tally", tally<8>, tally<1>));
}
