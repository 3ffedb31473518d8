// The units of a cube share memory, and meet at `sync_cube`. Here they transpose a tile, so that reads and writes are
// both coalesced.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Every unit must reach the barrier, so this runs whole cubes. At the edges, the bounds checks drop what lies outside.
constexpr auto transpose = kernel(cube<16, 16>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    Let<"across", usize> across;
    Let<"down", usize> down;
    VarOf<"tile", shared<f32, 16, 17>> tile;  // padded against bank conflicts
    return over_cubes(across, div_ceil(x.shape(1_c), 16_c), down, div_ceil(x.shape(0_c), 16_c),
        var(tile),
        tile(unit_pos_y, unit_pos_x) = x(down * 16_c + unit_pos_y, across * 16_c + unit_pos_x),
        sync_cube,  // each unit reads what another wrote
        y(across * 16_c + unit_pos_y, down * 16_c + unit_pos_x) = tile(unit_pos_x, unit_pos_y));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("transpose", transpose)); }
