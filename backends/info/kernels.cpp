// The self-test. Each kernel leans on one thing that drivers differ in, and makes a number of each word of `x`.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/tiles.hpp>

using namespace cubex::lang;

namespace {

using Words = In<"x", u32>;
using Results = Out<"y", f32>;
constexpr int units = 128;

template <class Body> constexpr auto of_each_word(Body body) {
    return kernel(cube<units>, [=](Words x, Results y) {
        Let<"group", usize> group;
        auto i = group * lit<units> + unit_pos;
        return over_cubes(group, div_ceil(x.len(), lit<units>), y[i] = cast<f32>(body(x[i], i)));
    });
}

// From -4 to 4.
constexpr auto fraction = fn([](auto word) { return cast<f32>(word >> 8_c) * 0x1p-21_c - 4_c; });

constexpr auto integers = fn([](auto word, auto i) {
    return (word / (cast<u32>(i) % 97_c) ^ cast<u32>(cast<i32>(word) >> 7_c) ^ count_ones(word)) % 1021_c;
});

constexpr auto wide_integers = fn([](auto word, auto i) {
    return (cast<u64>(word) * 0x9E37'79B9'7F4A'7C15_c >> cast<u64>(i)) / (cast<u64>(word) + 1_c) % 1021_c;
});

constexpr auto functions = fn([](auto word, auto) {
    return exp(fraction(word)) + sin(100_c * fraction(word)) + sqrt(abs(fraction(word))) + 2_c;
});

constexpr auto special_floats = fn([](auto word, auto i) {
    auto zero = cast<f32>(cast<u32>(i) >> 30_c);
    auto infinity = 1_c / select(word % 2_c == 0_c, zero, -zero);
    return cast<u32>(is_nan(infinity - infinity)) + 2_c * cast<u32>(infinity < 0_c) + 4_c * cast<u32>(is_inf(infinity));
});

constexpr auto halves = fn([](auto word, auto) {
    return cast<f32>(cast<f16>(fraction(word))) * 512_c + cast<f32>(cast<bf16>(fraction(word))) * 64_c;
});

constexpr auto doubles = fn([](auto word, auto) { return (cast<f64>(word) + 0x1p40_c) * 3_c % 1021_c; });

constexpr auto shared_memory = fn([](auto word, auto) {
    VarOf<"bytes", shared<u8, units>> bytes;
    VarOf<"floats", shared<f32, units>> floats;
    return block(var(bytes, floats),
                 bytes[unit_pos] = cast<u8>(word),
                 floats[unit_pos] = cast<f32>(word >> 24_c),
                 sync_cube,
                 cast<f32>(bytes[lit<units - 1> - unit_pos]) + floats[unit_pos ^ 37_c]);
});

constexpr auto planes = fn([](auto word, auto) {
    Let<"before", u32> before;
    return block(before = cube_exclusive_sum(word % 5_c), (before + cube_max(word)) % 1021_c);
});

constexpr auto bytes = kernel([](In<"x", u8> x, Out<"y", u8> y) {
    Let<"i", usize> i;
    return over(i, y.len(), y[i] = x[y.len() - 1_c - i] + 1_c);
});

constexpr auto atomics = kernel([](Words x, Results y) {
    Let<"i", usize> i;
    return over(i, x.len(), atomic_add(y[cast<usize>(x[i] % 61_c)], cast<f32>(x[i] >> 30_c)));
});

constexpr auto product = kernel([](InTensor<"a", f16, 2> a, OutTensor<"y", f32, 2> y) {
    using namespace cubex::tiles;
    Let<"i", usize> i;
    return over_cubes(i,
                      div_ceil(y.shape(0_c), 64_c),
                      store(dot(load<64, 32>(a, i * 64_c, 0_c), load<32, 64>(a, 0_c, 0_c)), y, i * 64_c, 0_c));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("integers", of_each_word(integers)),
                           launcher("wide_integers", of_each_word(wide_integers)),
                           launcher("functions", of_each_word(functions)),
                           launcher("special_floats", of_each_word(special_floats)),
                           launcher("halves", of_each_word(halves)),
                           launcher("doubles", of_each_word(doubles)),
                           launcher("shared_memory", of_each_word(shared_memory)),
                           launcher("planes", of_each_word(planes)),
                           launcher("bytes", bytes),
                           launcher("atomics", atomics),
                           launcher("product", product));
}
