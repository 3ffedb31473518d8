// The units of a cube share memory, and meet at `sync_cube`. Here they turn a tile, so that reads and writes both run
// along rows.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Every unit must reach the barrier, so this runs whole cubes. At the edges, the bounds checks drop what lies outside.
constexpr auto transpose = kernel(cube<16, 16>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(div_ceil(x.shape(1_c), 16_c), div_ceil(x.shape(0_c), 16_c), [=](auto across, auto down) {
        return let(shared<f32, 16, 17>, [=](auto tile) {
            return block(tile(unit_pos_y, unit_pos_x) = x(down * 16_c + unit_pos_y, across * 16_c + unit_pos_x),
                sync_cube,
                y(across * 16_c + unit_pos_y, down * 16_c + unit_pos_x) = tile(unit_pos_x, unit_pos_y));
        });
    });
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("transpose", transpose)); }
