// Arrays as values and as members, and a user's operators.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "records.hpp"

using namespace cubex::lang;
using held::Block, held::Dual, held::Junction, held::Link;

BOOST_HANA_ADAPT_STRUCT(held::Block, scale, nibbles);
BOOST_HANA_ADAPT_STRUCT(held::Link, to, weights);
BOOST_HANA_ADAPT_STRUCT(held::Junction, tag, links);
BOOST_HANA_ADAPT_STRUCT(held::Dual, value, slope);

constexpr auto value = member<&Dual::value>;
constexpr auto slope = member<&Dual::slope>;

// One operator in each namespace where they are looked for.
constexpr auto operator+(Of<Dual> auto a, Of<Dual> auto b) {
    return make<Dual>(a[value] + b[value], a[slope] + b[slope]);
}

namespace held {
constexpr auto operator*(Of<Dual> auto a, Of<Dual> auto b) {
    return make<Dual>(a[value] * b[value], a[value] * b[slope] + a[slope] * b[value]);
}
}  // namespace held

namespace {

constexpr auto operator/(Of<Dual> auto a, Of<f32> auto s) {
    return make<Dual>(a[value] * (1_c / s), a[slope] * (1_c / s));
}
constexpr auto operator*(Of<f32> auto s, Of<Dual> auto a) { return make<Dual>(a[value] * s, a[slope] * s); }
constexpr auto operator-(Of<Dual> auto a) { return make<Dual>(-a[value], -a[slope]); }
constexpr auto operator-=(Of<Dual> auto a, Of<Dual> auto b) { return a = a + -b; }
constexpr auto operator*=(Of<Dual> auto a, Of<Dual> auto b) {
    return block(a[value] *= b[value], a[slope] = a[slope] * b[value] + b[slope]);
}

constexpr auto operator/(Of<Dual> auto a, Of<Dual> auto b) {
    return block(if_(b[value] == 0_c, return_(make<Dual>(-1_c, -1_c))), a / b[value]);
}
constexpr auto operator~(Of<Dual> auto a) { return block(if_(a[value] == 0_c, return_(a)), -a); }
constexpr auto operator%(Of<Dual> auto a, Of<Dual> auto b) { return a / b + a; }

constexpr auto in_order = kernel([](Out<"y", Dual> y) {
    Let<"unit", usize> unit;
    Let<"zero", Dual> zero;
    Var<"z", Dual> z;
    auto one = make<Dual>(1_c, 1_c);
    return over(unit, 1_c,
        zero = empty<Dual>(),
        var(z = make<Dual>(5_c, 6_c)),
        y[0_c] = fn([](auto a, auto b) { return a / b + a; })(z, zero),
        y[1_c] = fn([](auto a, auto b) { return ~b + a; })(z, zero),
        y[2_c] = z % zero,
        y[3_c] /= zero,
        z += block(z[value] = 0_c, one),
        y[4_c] = z);
});

template <int count, class X> constexpr auto power(X x) {
    if constexpr (count == 1) {
        return x;
    } else {
        return power<count - 1>(x) * x;
    }
}

constexpr auto operators = kernel([](In<"x", Dual> x, Out<"y", Dual> y, Out<"n", u32> n) {
    Let<"unit", usize> unit;
    Var<"z", Dual> z;
    return over(unit, 1_c,
        y[0_c] = y[0_c] + x[0_c],
        y[1_c] = -y[1_c] / 2_c,
        y[2_c] = 0.5_c * y[2_c] * y[2_c],
        y[atomic_add(n[0_c], 1_c)] += x[0_c],
        y[4_c] -= y[0_c],
        var(z = x[0_c]),
        z *= z,
        z /= 4_c,
        y[5_c] = z,
        y[6_c] = power<20>(x[0_c]),
        y[7_c] = lit<Dual{1.5F, -2}>);
});

constexpr auto decode = kernel([](In<"blocks", Block> blocks, Out<"y", f32> y) {
    Let<"j", usize> j;
    Let<"b", usize> b;
    auto byte = blocks[b][member<&Block::nibbles>][j % 16_c];
    auto code = cast<f32>(byte >> j / 16_c * 4_c & 15_c) - 8_c;
    return over(j, 32_c, b, blocks.len(), y[b * 32_c + j] = code * cast<f32>(blocks[b][member<&Block::scale>]));
});

constexpr auto links = member<&Junction::links>;
constexpr auto weights = member<&Link::weights>;

template <class Place, class I, class J> constexpr auto weight(Place place, I i, J j) {
    return std::move(place)[links][i][weights][j];
}

// The same element by two indices, wherever a struct may lie. Each index may be out of bounds.
constexpr auto reach = kernel(cube<1>, [](Scalar<"given", Junction> given, Scalar<"i", i32> i, Scalar<"j", u8> j,
                                           Out<"all", Junction> all, Out<"y", i32> y) {
    Let<"cube", usize> only;
    Var<"own", Junction> own;
    VarOf<"cubes", shared<Junction, 2>> cubes;
    VarOf<"units", local<Junction, 2>> units;
    return over_cubes(only, 1_c,
        var(own = given, cubes, units),
        cubes[1_c] = given,
        units[1_c] = given,
        all[0_c] = given,
        y[0_c] = weight(given, i, j),
        y[1_c] = weight(own, i, j),
        y[2_c] = weight(cubes[1_c], i, j),
        y[3_c] = weight(units[1_c], i, j),
        y[4_c] = weight(all[0_c], i, j),
        weight(own, i, j) += 100_c,
        atomic_add(weight(cubes[1_c], i, j), 100_c),
        weight(units[1_c], i, j) += 100_c,
        weight(all[0_c], i, j) += 100_c,
        all[1_c] = own,
        all[2_c] = cubes[1_c],
        all[3_c] = units[1_c]);
});

constexpr auto rotate = kernel([](In<"x", std::array<u32, 3>> x, Out<"y", std::array<u32, 3>> y) {
    Let<"i", usize> i;
    Let<"k", u32> k;
    Var<"turned", u32[3]> turned;
    return over(i, x.len(),
        var(turned = make<std::array<u32, 3>>(10_c, 20_c, 30_c)),
        unroll(k, range(turned.size()), turned[k] += x[i][(k + 1_c) % 3_c]),
        y[i] = turned);
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
        argv,
        host_type<Block, "held::Block", "conformance/values/records.hpp">,
        host_type<Junction, "held::Junction", "conformance/values/records.hpp">,
        host_type<Dual, "held::Dual", "conformance/values/records.hpp">,
        launcher("operators", operators),
        launcher("in_order", in_order),
        launcher("decode", decode),
        launcher("reach", reach),
        launcher("rotate", rotate));
}
