// Every kind of parameter that a launcher may have.
#include <cubex/autodiff.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>

#include "body.hpp"

using namespace cubex::lang;
using namespace cubex::linear;

constexpr Let<"i", usize> i;
constexpr Let<"j", usize> j;

template <class T>
constexpr auto scale = kernel([](InTensor<"x", T, 2, in_place> x, Scalar<"factor", f32> factor, OutTensor<"y", T, 2> y,
                                 Optional<In<"bias", T>> bias) {
    return expects(
        x.shape(1_c) == y.shape(1_c) && x.shape(0_c) == y.shape(0_c),
        over(i, y.shape(1_c), j, y.shape(0_c), y(j, i) = cast<T>(cast<f32>(x(j, i)) * factor + cast<f32>(bias[i]))));
});
constexpr auto scale_vector =
    kernel([](InTensor<"x", f32, 1> x, Scalar<"factor", f32> factor, OutTensor<"y", f32, 1> y,
              Optional<In<"bias", f32>> bias) { return over(i, y.len(), y[i] = x[i] * factor + bias[i]); });

constexpr auto scalars =
    kernel([](Scalar<"lambda", i8> small, Scalar<"stream", bool> flag, Scalar<"pair", Line<f16, 2>> pair,
              Scalar<"z", Complex<f32>> z, Scalar<"m", Mat2<f32>> m, Scalar<"body", Body> body, Out<"all", f64> all,
              Optional<Scalar<"count", usize>> count) {
        return over(i,
                    1_c,
                    all[0_c] = cast<f64>(small),
                    all[1_c] = cast<f64>(flag),
                    all[2_c] = cast<f64>(pair[1_c]),
                    all[3_c] = cast<f64>(z.im),
                    all[4_c] = cast<f64>(m(1_c, 0_c)),
                    all[5_c] = cast<f64>(body[member<&Body::place>][2_c]) + body[member<&Body::mass>],
                    all[6_c] = cast<f64>(body[member<&Body::phase>] == lit<Phase::liquid>),
                    all[7_c] = cast<f64>(count));
    });

constexpr auto elements = kernel([](InTensor<"points", Vec3<f32>, 1> points, In<"waves", Complex<f32>> waves,
                                    In<"bodies", Body> bodies, Out<"sums", Line<f32, 2>> sums) {
    return over(i,
                sums.len(),
                sums[i] = line(points[i][1_c] + waves[i][1_c], cast<f32>(bodies[i][member<&Body::mass>])));
});

constexpr auto lists = kernel([](Sequence<In<"pair", i32>, 2> pair, BufferList<Out<"each", i32>> each) {
    return over(i, each.len(), each[i][0_c] = pair[0_c][i] + pair[1_c][i]);
});

// Its outputs come first, and only one of them has a gradient.
constexpr auto grow = kernel([](Out<"y", f32> y, Out<"signs", i32> signs, Sequence<In<"pair", f32>, 2> pair,
                                In<"counts", i32> counts, Scalar<"m", Mat2<f32>> m, Scalar<"z", Complex<f32>> z,
                                Scalar<"shift", i32> shift, Scalar<"flag", bool> flag) {
    auto rate = cast<f32>(counts[i] + shift) * m(1_c, 0_c) * select(flag, z.im, z.re);
    return over(i, y.len(), y[i] = exp(rate * pair[0_c][i] + pair[1_c][i]), signs[i] = cast<i32>(pair[0_c][i] < 0_c));
});

constexpr auto split = kernel([](In<"x", f32> x, Out<"sines", f32> sines, Out<"cosines", f32> cosines) {
    return over(i, x.len(), sines[i] = sin(x[i]), cosines[i] = cos(x[i]));
});
constexpr auto add_any = kernel([](Sequence<Optional<In<"terms", f32>>, 2> terms, Out<"sum", f32> sum) {
    return over(i, sum.len(), sum[i] = terms[0_c][i] + terms[1_c][i]);
});

constexpr auto count_units = kernel([](Out<"count", u32> count) { return atomic_add(count[0_c], 1_c); });
constexpr auto count_cubes = kernel(cube<1>, [](Out<"count", u32> count) { return atomic_add(count[0_c], 1_c); });
constexpr auto fail =
    kernel([](In<"x", f32> x) { return over(i, x.len(), assert_<"{} is negative">(x[i] >= 0_c, x[i])); });

// Its tape takes 125 KiB.
constexpr auto slope = kernel([](Scalar<"exponent", u32> exponent, Out<"x", f32> x) {
    auto power = fn([=](auto base) {
        Let<"turn", u32> turn;
        Var<"product", f32> product;
        return block(var(product = 1_c),
                     for_(turn, cubex::autodiff::at_most<32000>(range(exponent)), product *= base),
                     product);
    });
    return over(i, x.len(), x[i] = cubex::autodiff::grad(power)(x[i]));
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           host_type<Phase, "Phase", "body.hpp">,
                           host_type<Body, "Body", "body.hpp">,
                           launcher("scale", scale<f32>, scale<f16>, scale<bf16>, scale_vector),
                           launcher("scalars", scalars),
                           launcher("elements", elements),
                           launcher("lists", lists),
                           launcher("grow", grow),
                           launcher("split", split),
                           launcher("add_any", add_any),
                           launcher("count", count_units, count_cubes),
                           launcher("count_later", indirect(count_cubes)),
                           launcher("slope", slope),
                           launcher("raise", fail));
}
