// Random fns with branches, loops, structs and small matrices. A key decides each statement. Where it is a literal,
// the generator folds those choices away before it derives anything, and so each key makes another program.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/autodiff.hpp>
#include <cubex/generate.hpp>
#include <cubex/linear.hpp>

#include "scene.hpp"

BOOST_HANA_ADAPT_STRUCT(Scene, s, v, m);

using namespace cubex::lang;
using namespace cubex::linear;
using namespace cubex::autodiff;

constexpr auto s = member<&Scene::s>;
constexpr auto v = member<&Scene::v>;
constexpr auto m = member<&Scene::m>;

constexpr auto chance = fn([](auto key, auto salt) {
    Let<"mixed", u32> mixed;
    return block(mixed = (key + cast<u32>(salt) * 0x9E3779B9_c) * 0x85EBCA6B_c,
        (mixed ^ mixed >> 15_c) * 0xC2B2AE35_c >> 7_c);
});

constexpr auto part_of = fn([](auto scene, auto key) {
    return switch_(key % 5_c,
        case_(0_c, scene[v][key / 5_c % 3_c]),
        case_(1_c, scene[m](key / 5_c % 2_c, key / 10_c % 2_c)),
        case_(2_c, scene[v].y),
        default_(scene[s]));
});

constexpr auto change = fn([](auto now, auto given, auto key) {
    Let<"a", f64> a;
    Let<"b", f64> b;
    return block(a = part_of(now, chance(key, 1_c)),
        b = select(chance(key, 2_c) % 2_c == 0_c, part_of(given, chance(key, 3_c)), part_of(now, chance(key, 3_c))),
        switch_(chance(key, 4_c) % 10_c,
            case_(0_c, now[s] = a * b / (1_c + b * b)),
            case_(1_c, now[s] = if_(a > 0.1_c, sqrt(a), a * b)),
            case_(2_c, now[s] = select(b > 0.1_c, rsqrt(b), max(a, b))),
            case_(3_c, now[v][chance(key, 5_c) % 3_c] = clamp(a - b, -1_c, 1_c)),
            case_(4_c, now[v] = normalize(cross(now[v], given[v]) + vec(a, b, 3_c))),
            case_(5_c, now[m] = now[m] * given[m] * 0.5_c),
            case_(6_c, now[m] = inverse(transpose(now[m]) * now[m] + identity<Mat2<f64>>())),
            case_(7_c, swizzle<"zx">(now[v]) = now[m] * vec(a, b) * 0.5_c),
            case_(8_c, now[s] = 0.5_c * determinant(now[m]) + abs(a)),
            default_(now[m](1_c, 0_c) = fma(a, b, now[s]) * 0.5_c)));
});

constexpr auto program = fn([](auto given, auto key) {
    Let<"n", u32> n;
    Let<"i", u32> i;
    Let<"j", u32> j;
    Let<"own", u32> own;
    Var<"now", Scene> now;
    auto step = [=](auto salt) { return change(ref(now), given, chance(own, salt)); };
    auto holds = [=](auto salt) { return part_of(now, chance(own, salt)) > 0.123_c; };
    auto turns = [=] { return at_most<3>(range(cast<u32>(min(abs(part_of(now, own)) * 4.321_c, 3.5_c)))); };
    return block(var(now = given),
        unroll(n, range(4_c),
            own = chance(key, n),
            switch_(own % 5_c,
                case_(0_c, if_(holds(1_c), block(step(2_c), if_(holds(3_c), return_(now[s] * now[v].x))), step(4_c))),
                case_(1_c, for_(i, range(2_c), step(1_c), for_(j, turns(), step(2_c)))),
                case_(2_c, for_(i, range(3_c), step(1_c), if_(holds(2_c), break_), step(3_c))),
                case_(3_c, for_(i, turns(), if_(holds(1_c), continue_), step(2_c))),
                default_(step(1_c)))),
        now[s] + dot(now[v], given[v]) + trace(now[m] * given[m]));
});

// Sums over loops, whose gradients are regrouped. The root is NaN just where no turn uses it.
constexpr auto lighting = fn([](auto given, auto key) {
    Let<"i", u32> i;
    Let<"j", u32> j;
    Let<"root", f64> root;
    Let<"facing", f64> facing;
    Var<"colour", Vec3<f64>> colour;
    Var<"glow", Vec2<f64>> glow;
    auto shine = given[s] / (1_c + facing * facing);
    auto light = block(facing = given[m](0_c, 0_c) * (cast<f64>(i) - 1.5_c) + given[m](0_c, 1_c),
        if_(facing > 0_c, colour += (given[v] + shine) * facing),
        if_(given[s] > 0.1_c, glow += vec(given[m](1_c, 0_c), given[m](1_c, 1_c)) * facing),
        switch_(key,
            case_(1_c, if_(facing > 1_c, break_)),
            case_(2_c, colour += colour * (0.25_c * facing)),
            case_(3_c, for_(j, range(2_c), colour += given[v] / (2_c + facing * facing + cast<f64>(j))))));
    return block(var(colour = given[v]), var(glow = 0_c),
        for_(i, range(5_c), light),
        root = sqrt(given[s]),
        dot(colour, given[v]) + select(given[s] > 0.1_c, root * (glow.x + 2_c * glow.y), 0_c));
});

constexpr auto inner = fn([](auto a, auto b) {
    return a[s] * b[s] + dot(a[v], b[v]) + trace(transpose(a[m]) * b[m]);
});

// The value of `f`, and its slope along a direction by each mode.
constexpr auto probe(auto f, auto key, auto suits) {
    return kernel([=](In<"points", Scene> points, In<"directions", Scene> directions, Scalar<"key", u32>,
                      Out<"found", Vec3<f64>> found) {
        Let<"i", usize> i;
        Let<"value", f64> value;
        Let<"slope", f64> slope;
        return when(suits, over(i, found.len(),
                               tuple(value, slope) = jvp(f)(points[i], key, directions[i]),
                               found[i] = vec(value, slope, inner(grad(f)(points[i], key), directions[i]))));
    });
}

constexpr auto steepness = fn([](auto given, auto key) { return inner(grad(program)(given, key), given); });

int main(int argc, char** argv) {
    constexpr Scalar<"key", u32> key;
    auto fixed = [=]<u32... number>(auto f, std::integer_sequence<u32, number...>) {
        return variants(probe(f, cast<u32>(lit<number>), key == lit<number>)...);
    };
    return cubex::generate(argc, argv, host_type<Scene, "Scene", "scene.hpp">,
        launcher("first_order", fixed(program, std::make_integer_sequence<u32, fixed_programs>{})),
        launcher("lighting", fixed(lighting, std::make_integer_sequence<u32, 4>{})),
        launcher("second_order", fixed(steepness, std::make_integer_sequence<u32, 2>{})));
}
