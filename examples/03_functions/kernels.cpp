// A `fn` is a function of the language. It is generic, may return early, and may take another.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto rectify = fn([](auto x) { return block(if_(x < 0_c, return_(0_c)), x); });
constexpr auto twice = fn([](auto f, auto x) { return f(f(x)); });
constexpr auto square = fn([](auto x) { return x * x; });

// A lambda's parameters may stand for a `Let`. Their types are inferred, which suits generic code.
constexpr auto smooth = fn([](auto x) {
    return let(clamp(x, 0_c, 1_c), [](auto t) { return t * t * (3_c - 2_c * t); });
});

// `map` makes an element-wise kernel of any fn. What is composed here is one kernel, with one pass over memory.
constexpr auto blend = map<f32, f32>(fn([](auto a, auto b) { return rectify(a) + twice(square, b); }));

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("blend", blend), launcher("smooth", map<f32>(smooth)));
}
