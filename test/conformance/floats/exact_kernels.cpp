// Floats that must not be fused, split, or divided by way of a reciprocal.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// Each is zero unless a last product is fused with the difference.
template <class F>
constexpr auto residues = kernel([](In<"x", F> x, In<"again", F> again, Out<"y", Line<F, 8>> y) {
    return over(x.len(), [=](auto i) {
        auto residue = [=](auto f) { return precise(f(x[i])) - precise(f(again[i])); };
        return y[i] = line(residue([](auto v) { return to_radians(v); }),
                           residue([](auto v) { return to_degrees(v); }),
                           residue([](auto v) { return powi(v, 3_c); }),
                           residue([](auto v) { return powi(v, -2_c); }),
                           residue([](auto v) { return log10(v); }),
                           residue([](auto v) { return log2(v); }),
                           residue([](auto v) { return hypot(v, v); }),
                           residue([](auto v) { return tanh(v); }));
    });
});

template <class F>
constexpr auto fused = kernel([](In<"a", F> a, In<"b", F> b, In<"c", F> c, Out<"y", F> y) {
    return over(y.len(), [=](auto i) { return y[i] = precise(fma(a[i], b[i], c[i])); });
});

template <class F>
constexpr auto by_constants = kernel([](In<"x", F> x, Out<"y", F> y) {
    return over(x.len(), [=](auto i) {
        return as_lines<4>(y)[i] = line(x[i] / 3_c, x[i] / -49_c, x[i] / 0.1_c, x[i] / 1e30_c);
    });
});

template <class F>
constexpr auto quotients = kernel([](In<"a", F> a, In<"b", F> b, Out<"y", F> y) {
    return over(y.len(), [=](auto i) { return y[i] = a[i] / b[i]; });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("residues", residues<f32>, residues<f64>),
                           launcher("fused", fused<f32>, fused<f64>),
                           launcher("quotients", quotients<f32>, quotients<f64>),
                           launcher("by_constants", by_constants<f32>, by_constants<f64>));
}
