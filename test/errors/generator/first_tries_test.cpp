// What someone who knows CUDA writes first, and only the generator can refuse.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

TEST_CASE("a cube's sum in the branch of the unit that stores it") {
    constexpr auto k = kernel(cube<64>, [](X x, Y y) {
        Let<"row", usize> row;
        Var<"sum", f32> sum;
        return over_cubes(row, y.len(), var(sum = x[absolute_pos]), if_(unit_pos == 0_c, y[row] = cube_sum(sum)));
    });
    check_refused(run({launcher("matvec", k)}),
                  {"in kernel matvec",
                   "not every unit of the cube is known to reach a sync_cube",
                   "cube_sum",
                   "\n    if_(unit_pos == 0, y[row] = cube_sum(sum))\n",
                   "sum (first_tries_test.cpp:"});
}

}  // namespace
}  // namespace generator_errors
