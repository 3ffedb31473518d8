// The barrier of a whole grid, and launches that start early.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// In each round every unit adds what a unit of the next cube had.
constexpr auto pass_round = kernel(cube<40>, resident<2>, [](Out<"y", u32> y, Scalar<"rounds", u32> rounds) {
    Let<"round", u32> round;
    Let<"taken", u32> taken;
    return for_(round,
                range(rounds),
                taken = y[(absolute_pos + 41_c) % y.len()],
                sync_grid,
                y[absolute_pos] += taken,
                sync_grid);
});

// Each element comes from the far end.
constexpr auto mirror = kernel(cube<64>, [](In<"x", u16> x, Out<"y", u16> y) {
    Let<"part", usize> part;
    auto i = part * 64_c + unit_pos;
    return over_cubes(part,
                      div_ceil(y.len(), 64_c),
                      y[i] = with_cache_hint<CacheHint::keep>(x)[x.len() - 1_c - i] + x[0_c] / 60000_c + 1_c);
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("pass_round", only_for<target::cuda>(pass_round)),
                           launcher("mirror", early_launch(mirror)));
}
