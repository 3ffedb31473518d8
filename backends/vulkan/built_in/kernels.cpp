// The kernels of variants.hpp.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "copy_shape.hpp"

using namespace cubex::lang;
using namespace cubex::detail::vulkan::copy_shape;

namespace {

using Words = Line<u32, 4>;

// The 16 bytes that begin `skew` bytes into the first of two lines.
constexpr auto straddling = fn<"straddling">([](auto low, auto high, auto skew) {
    Let<"i", u32> i;
    Var<"words", Line<u32, 8>> words;
    Var<"shifted", Words> shifted;
    const auto drop = [=](auto count) {
        return unroll(i, range(6_c), words[i] = select((skew & 4_c * count) != 0_c, words[i + count], words[i]));
    };
    return block(var(words = line(low[0_c], low[1_c], low[2_c], low[3_c], high[0_c], high[1_c], high[2_c], high[3_c]),
                     shifted = low),
                 drop(2_c),
                 drop(1_c),
                 unroll(i,
                        range(4_c),
                        shifted[i] = words[i] >> skew % 4_c * 8_c | words[i + 1_c] << 1_c << (31_c - skew % 4_c * 8_c)),
                 shifted);
});

// It moves aligned lines of 16 bytes, however the two ends are aligned.
// `to` is all of `destination` but its first `head` bytes and a tail. Its bytes begin `skew` bytes into `from`.
constexpr auto copy =
    kernel(cube<units>, [](In<"source", u8> source, Out<"destination", u8> destination, In<"from", Words> from,
                           Out<"to", Words> to, Scalar<"head", u32> head, Scalar<"skew", u32> skew) {
        Let<"i", usize> i;
        Let<"edge", usize> edge;
        VarOf<"held", local<Words, lines>> held;
        auto at = (cube_pos_x * lit<lines> + i) * lit<units> + unit_pos;
        return block(var(held),
                     if_(skew == 0_c,
                         unroll(i, range(lit<lines>), held[i] = from[at]),
                         unroll(i, range(lit<lines>), held[i] = straddling(from[at], from[at + 1_c], skew))),
                     unroll(i, range(lit<lines>), to[at] = held[i]),
                     if_(cube_pos_x == 0_c,
                         block(edge = select(unit_pos < head, unit_pos, unit_pos + to.len() * lit<line_bytes>),
                               destination[edge] = source[edge])));
    });

constexpr auto inexact =
    kernel(cube<1>, [](Scalar<"x", f32> x, Scalar<"addend", f32> addend, Scalar<"factor", f32> factor,
                       Scalar<"whole", u32> whole, Out<"results", f32> results) {
        return block(results[0_c] = x + addend, results[1_c] = x * factor, results[2_c] = cast<f32>(whole));
    });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("copy", copy), launcher("inexact", inexact));
}
