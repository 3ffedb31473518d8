// Mistakes in the use of clusters, and of sync_grid.
#include "twins.hpp"

using namespace cubex::lang;

namespace {

using Y = Out<"y", u32>;

constexpr auto next_cube = (cube_pos_cluster + 1_c) % cluster_dim;

template <class Lambda> constexpr auto with_array(Lambda lambda) {
    return kernel(cube<8>, cluster<3>, [=](Y y) {
        return let(shared<u32, 8>,
                   [=](auto own) { return lambda(own[unit_pos], shared_of(own, next_cube)[unit_pos], y); });
    });
}

template <bool mended>
constexpr auto between_cubes = with_array([](auto own, auto next, auto y) {
    return block(decltype(own){} = 0_c,
                 sync_cluster,
                 std::move(own) = 1_c,
                 sync_cube,
                 only_if<mended>(sync_cluster),
                 y[absolute_pos] = std::move(next),
                 sync_cluster);
});

template <bool mended>
constexpr auto too_early = with_array([](auto own, auto next, auto y) {
    return block(only_if<mended>(sync_cluster), std::move(next) = 1_c, sync_cluster, y[absolute_pos] = std::move(own));
});

template <bool mended>
constexpr auto too_late = with_array([](auto own, auto next, auto y) {
    return block(std::move(own) = 1_c, sync_cluster, y[absolute_pos] = std::move(next), only_if<mended>(sync_cluster));
});

template <bool mended>
constexpr auto never_written = with_array([](auto own, auto next, auto y) {
    return block(if_(lit<mended> || cube_pos != 1_c, std::move(own) = 1_c),
                 sync_cluster,
                 y[absolute_pos] = std::move(next),
                 sync_cluster);
});

template <bool mended>
constexpr auto missed =
    kernel(cube<8>, cluster<3>, [](Y) { return if_(lit<mended> || cube_pos != 1_c, sync_cluster); });

template <bool mended>
constexpr auto across_grid = kernel(cube<8>, [](Y y) {
    return block(y[absolute_pos] = 1_c,
                 sync_grid,
                 y[absolute_pos + 24_c] = y[23_c - absolute_pos],
                 sync_cube,
                 only_if<mended>(sync_grid),
                 y[absolute_pos] = 2_c);
});

template <bool mended>
constexpr auto grid_missed = kernel(cube<8>, [](Y) { return if_(lit<mended> || cube_pos != 1_c, sync_grid); });

template <int cubes, int number>
constexpr auto says = kernel(cube<1>, cluster<cubes>, [](Y y) { return if_(cube_pos == 0_c, y[0_c] = lit<number>); });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           TWINS(between_cubes),
                           TWINS(too_early),
                           TWINS(too_late),
                           TWINS(never_written),
                           TWINS(missed),
                           TWINS(across_grid),
                           TWINS(grid_missed),
                           launcher("which", says<2, 1>, only_for<target::vulkan>(says<1, 2>), says<1, 3>));
}
