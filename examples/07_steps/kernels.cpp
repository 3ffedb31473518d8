// `steps` joins several launches, and the memory between them, behind one launcher.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Each cube leaves the sum of its share of the values.
constexpr auto sum_shares = kernel(cube<256>, [](In<"values", u32> values, Out<"sums", u32> sums) {
    return over_cubes(sums.len(), [=](auto share) {
        return let(var(0_c), [=](auto total) {
            return block(for_(range(absolute_pos, values.len(), cube_count * cube_dim),
                             [=](auto i) { return total += values[i]; }),
                total = cube_sum(total),
                if_(unit_pos == 0_c, sums[share] = total));
        });
    });
});

// This body runs on the host. The launcher throws unless the result has one element.
constexpr auto sum = steps([](In<"values", u32> values, Out<"result", u32> result) {
    return expects(result.len() == 1_c, let(scratch<u32>(4_c * device_cores), [=](auto sums) {
        return block(launch(sum_shares, values, sums), launch(sum_shares, sums, result));
    }));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("sum", sum)); }
