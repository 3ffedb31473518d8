// The conversions of fp8, arithmetic on pairs of f16, and the atomic extremes of floats.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// The same casts on a whole line, on its lanes, and on scalars.
template <class From, class To>
constexpr auto converted = kernel([](In<"x", Line<From, 4>> x, Out<"whole", Line<To, 4>> whole,
                                     Out<"apart", Line<To, 4>> apart) {
    return over(x.len(), [=](auto i) {
        return let(x[i], [=](auto v) {
            return block(
                whole[i] = cast<To>(v),
                apart[i] =
                    line(cast<To>(v[0_c]), cast<To>(v[1_c]), cast<To>(as_scalars(x)[4_c * i + 2_c]), cast<To>(v[3_c])));
        });
    });
});

template <class T>
constexpr auto conversions = variants(converted<T, f16>, converted<T, f32>, converted<f16, T>, converted<f32, T>,
                                      converted<f64, T>, converted<i32, T>);

// With a rounding from f32 beside it, which is then the device's own too.
constexpr auto paired = kernel([](In<"a", Line<f16, 4>> a, In<"b", Line<f32, 4>> b, Out<"y", Line<f16, 4>> y,
                                  Out<"rounded", Line<f16, 4>> rounded) {
    return over(y.len(), [=](auto i) {
        return block(rounded[i] = cast<f16>(b[i]), let(var(fill<Line<f16, 4>>(0_c)), [=](auto sum) {
                         return block(for_(range(a.len()), [=](auto k) { return sum += a[k] * a[i]; }),
                                      y[i] = max(abs(-sum) - 1_c, 0_c));
                     }));
    });
});

template <class F>
constexpr auto extremes = kernel([](In<"x", F> x, Out<"cells", F> cells) {
    return over(x.len(), [=](auto i) { return block(atomic_min(cells[0_c], x[i]), atomic_max(cells[1_c], x[i])); });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("converted",
                                    conversions<e4m3>,
                                    conversions<e5m2>,
                                    converted<e4m3, e5m2>,
                                    converted<e5m2, e4m3>,
                                    converted<i32, f16>),
                           launcher("paired", paired),
                           launcher("extremes", extremes<f32>, extremes<f64>));
}
