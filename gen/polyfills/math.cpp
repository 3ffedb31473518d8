#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class F> void define_fast_as_usual(Definitions& all, u32 needs) {
    define<Op::fast_exp, F>(all, needs, fn([](auto x) { return exp(x); }));
    define<Op::fast_exp2, F>(all, needs, fn([](auto x) { return exp2(x); }));
    define<Op::fast_log, F>(all, needs, fn([](auto x) { return log(x); }));
    define<Op::fast_log2, F>(all, needs, fn([](auto x) { return log2(x); }));
    define<Op::fast_sin, F>(all, needs, fn([](auto x) { return sin(x); }));
    define<Op::fast_cos, F>(all, needs, fn([](auto x) { return cos(x); }));
    define<Op::fast_tanh, F>(all, needs, fn([](auto x) { return tanh(x); }));
    define<Op::fast_pow, F, F>(all, needs, fn([](auto x, auto y) { return pow(x, y); }));
}

}  // namespace

void define_math(Definitions& all) {
    math::define_exponentials(all);
    math::define_logarithms(all);
    math::define_powers(all);
    math::define_error_functions(all);
    math::define_circular(all);
    math::define_inverse_circular(all);
    math::define_algebraic(all);

    define_fast_as_usual<f64>(all, needs_math);
    define_fast_as_usual<f32>(all, needs_fast_math);
}

}  // namespace cubex::detail::gen::polyfills
