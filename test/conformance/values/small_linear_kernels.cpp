// Small vectors, matrices and complex numbers.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>

using namespace cubex::lang;
using namespace cubex::linear;

namespace {

using V = Vec3<f32>;

constexpr auto halved = fn([](auto v) { return v / 2_c; });

constexpr auto vectors = kernel([](In<"x", V> x, Scalar<"k", u32> k, Out<"y", V> y, Out<"wide", Vec4<i32>> wide) {
    Let<"unit", usize> unit;
    Let<"a", V> a;
    Let<"b", V> b;
    Var<"v", V> v;
    return over(unit, 1_c,
        a = x[0_c],
        b = x[1_c],
        y[0_c] = cross(a, b),
        y[1_c] = 2_c * a - b / 4_c + 1_c,
        y[2_c] = vec(dot(a, b), length(vec(3_c, 0_c, -4.0_c)), distance(a, a + vec<f32>(0_c, 2_c, 0_c))),
        y[3_c] = swizzle<"zxx">(a),
        y[4_c] = mix(a, b, 0.25_c),
        y[5_c] = select(a < b, abs(b), min(a, 0_c)),
        var(v = 0_c),
        v.x = a.z,
        v.y += x[1_c].x,
        swizzle<"zx">(v) += vec(1.0_c, 2_c),
        v[k] *= 3_c,
        y[6_c] = v,
        y[7_c].y = halved(a).z + cross(a, b).x + a[k],
        y[8_c] = reflect(a, vec<f32>(0_c, 1_c, 0_c)),
        y[9_c] = vec(smoothstep(0_c, 4_c, a.y), step(2_c, a.y), fract(b.x / -16_c)),
        y[10_c] = if_(any(a > b), saturate(b), 7_c),
        y[11_c] = refract(-lit<V{0, 1, 0}>, lit<V{0, 1, 0}>, 0.5_c) + normalize(vec<f32>(0_c, 0_c, 4_c)),
        wide[0_c] = vec(cast<i32>(b), -1_c) << 1_c);
});

constexpr auto totals = kernel(cube<32>, [](In<"x", V> x, Out<"y", V> y) {
    Let<"part", usize> part;
    Let<"i", usize> i;
    Let<"sum", V> sum;
    VarOf<"staged", shared<V, 32>> staged;
    return over_cubes(part, div_ceil(x.len(), 32_c),
        var(staged),
        i = part * 32_c + unit_pos,
        staged[unit_pos] = x[i],
        sync_cube,
        sum = cube_sum(staged[31_c - unit_pos]),
        if_(unit_pos == 0_c, atomic_add(y[0_c], sum)),
        atomic_add(y[1_c][i % 3_c], staged[unit_pos][i % 3_c]));
});

template <int n>
constexpr auto square = kernel([](In<"a", Mat<f32, n>> a, Out<"y", Mat<f32, n>> y, Out<"s", f32> s) {
    Let<"unit", usize> unit;
    Var<"m", Mat<f32, n>> m;
    return over(unit, 1_c,
        var(m = a[0_c]),
        y[0_c] = m * a[1_c],
        y[1_c] = inverse(m),
        y[2_c] = transpose(m) * 2_c - a[1_c] / 2_c + -identity<Mat<f32, n>>(),
        s[0_c] = determinant(m),
        s[1_c] = trace(m),
        s[2_c] = m(0_c, 1_c),
        m *= m,
        m(1_c, unit) = 50_c,
        y[3_c] = m);
});

constexpr auto oblong = kernel([](Scalar<"m", Mat<i32, 2, 3>> m, Out<"y", Mat<i32, 3, 2>> y) {
    Let<"unit", usize> unit;
    auto two = vec<i32>(1_c, 10_c);
    auto three = vec<i32>(1_c, 10_c, 100_c);
    return over(unit, 1_c,
        y[0_c] = mat(m * three, column(m, unit + 2_c), (diagonal(two) * m)[1_c][0_c] * two),
        y[1_c] = 0_c,
        y[1_c] += outer(two * m, two),
        y[1_c] += transpose(m));
});

constexpr auto complexes = kernel([](In<"a", Complex<f32>> a, In<"b", Complex<f32>> b,
                                      OutTensor<"y", Complex<f32>, 2> y) {
    Let<"i", usize> i;
    Let<"z", Complex<f32>> z;
    return over(i, a.len(),
        z = a[i],
        y(i, 0_c) = z * b[i] + conj(z) - 2_c,
        y(i, 1_c) = z / b[i],
        y(i, 2_c) = 2_c / b[i] + (1_c - z) * 0.5_c,
        y(i, 3_c) = sqrt(z),
        y(i, 4_c) = exp(-z),
        y(i, 5_c) = log(b[i]),
        y(i, 6_c) = polar(abs(z), arg(z)),
        y(i, 7_c) = complex(norm(z), cast<f32>(z == b[i])),
        y(i, 8_c) = z,
        y(i, 8_c) *= y(i, 8_c),
        y(i, 8_c).im += z.re);
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
        argv,
        launcher("vectors", vectors),
        launcher("totals", totals),
        launcher("square", square<2>, square<3>, square<4>),
        launcher("oblong", oblong),
        launcher("complexes", complexes));
}
