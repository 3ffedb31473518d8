// `steps` joins several launches, and the memory between them, behind one launcher.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Each cube leaves a partial sum, from a grid-stride loop.
constexpr auto partial_sums = kernel(cube<256>, [](In<"values", u32> values, Out<"sums", u32> sums) {
    Let<"part", usize> part;
    Let<"i", usize> i;
    Var<"total", u32> total;
    return over_cubes(part, sums.len(),
        var(total = 0_c),
        for_(i, range(absolute_pos, values.len(), cube_count * cube_dim), total += values[i]),
        total = cube_sum(total),
        if_(unit_pos == 0_c, sums[part] = total));
});

// This body runs on the host. The launcher throws unless the result has one element.
constexpr auto sum = steps([](In<"values", u32> values, Out<"result", u32> result) {
    Let<"sums", u32[]> sums;
    return expects(result.len() == 1_c,
        block(
            sums = scratch<u32>(4_c * device_cores),
            launch(partial_sums, values, sums),
            launch(partial_sums, sums, result)));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("sum", sum)); }
