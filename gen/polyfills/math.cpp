#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills {

void define_math(Definitions& all) {
    math::define_exponentials(all);
    math::define_logarithms(all);
    math::define_powers(all);
    math::define_error_functions(all);
    math::define_circular(all);
    math::define_inverse_circular(all);
    math::define_algebraic(all);

    // Vulkan has no transcendentals in f64, quick or not.
    define<Op::fast_exp, f64>(all, on_vulkan, fn([](auto x) { return exp(x); }));
    define<Op::fast_exp2, f64>(all, on_vulkan, fn([](auto x) { return exp2(x); }));
    define<Op::fast_log, f64>(all, on_vulkan, fn([](auto x) { return log(x); }));
    define<Op::fast_log2, f64>(all, on_vulkan, fn([](auto x) { return log2(x); }));
    define<Op::fast_pow, f64, f64>(all, on_vulkan, fn([](auto x, auto y) { return pow(x, y); }));
    define<Op::fast_sin, f64>(all, on_vulkan, fn([](auto x) { return sin(x); }));
    define<Op::fast_cos, f64>(all, on_vulkan, fn([](auto x) { return cos(x); }));
    define<Op::fast_tanh, f64>(all, on_vulkan, fn([](auto x) { return tanh(x); }));
}

}  // namespace cubex::detail::gen::polyfills
