// A radix-4 Stockham FFT of each row, in shared memory. Stockham's order needs no bit reversal.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>
#include <numbers>

using namespace cubex::lang;
using namespace cubex::linear;

constexpr int stages = 5;
constexpr int points = 1 << (2 * stages);
constexpr int quarter = points / 4;

// The transform of four points.
constexpr auto butterfly = fn([](auto a, auto b, auto c, auto d) {
    auto turned = complex((b - d).im, -(b - d).re);  // times -i
    return tuple(a + c + (b + d), a - c + turned, a + c - (b + d), a - c - turned);
});

// A cube takes a row, and a unit one butterfly of each stage.
constexpr auto forward = kernel(cube<quarter>, [](InTensor<"x", Complex<f32>, 2> x, OutTensor<"y", Complex<f32>, 2> y) {
    Let<"row", usize> row;
    Let<"stage", usize> stage;
    Let<"r", usize> r;
    Let<"span", usize> span;  // the length of the transforms that this stage joins
    Let<"k", usize> k;
    Let<"angle", f32> angle;
    VarOf<"data", shared<Complex<f32>, points>> data;
    VarOf<"v", local<Complex<f32>, 4>> v;
    auto own = unit_pos + r * lit<quarter>;
    return expects(x.shape(1_c) == lit<points>,
        over_cubes(row, x.shape(0_c),
            var(data, v),
            unroll(r, range(4_c), data[own] = x(row, own)),
            for_(stage, range(lit<stages>),
                span = 1_c << (2_c * stage),
                k = unit_pos % span,
                angle = lit<-std::numbers::pi / 2> * cast<f32>(k) / cast<f32>(span),
                unroll(r, range(4_c), v[r] = data[own] * polar(1_c, angle * cast<f32>(r))),  // the twiddle factors
                tuple(v[0_c], v[1_c], v[2_c], v[3_c]) = butterfly(v[0_c], v[1_c], v[2_c], v[3_c]),
                sync_cube,  // a stage works in place, so all must have read before any writes
                unroll(r, range(4_c), data[(unit_pos - k) * 4_c + k + r * span] = v[r]),
                sync_cube),  // and have written before any reads on
            unroll(r, range(4_c), y(row, own) = data[own])));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("forward", forward)); }
