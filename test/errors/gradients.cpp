// Wrong uses of grad and its kin.
using namespace cubex::autodiff;

constexpr auto square = fn([](auto x) { return x * x; });

#ifdef GRAD_OF_A_VALUE
// says: cubex: grad, vjp, jvp and with_gradient take a fn
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = grad(square(x[0_c]));  // here
});
#endif

#ifdef GRAD_BY_A_LITERAL
// says: cubex: no argument has a gradient
constexpr auto k = kernel([](Y y) {
    return y[0_c] = grad(square)(2.5_c);  // here
});
#endif

#ifdef GRAD_OF_A_LINE
// says: cubex: grad takes a fn that gives one float
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = lane_sum(grad(square)(fill<2>(x[0_c])));  // here
});
#endif

#ifdef GRAD_OF_AN_INTEGER
// says: cubex: this fn gives no float
constexpr auto whole = fn([](auto x) { return cast<i32>(x); });
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = grad(whole)(x[0_c]);  // here
});
#endif

#ifdef SEED_OF_ANOTHER_TYPE
// says: cubex: the last argument of vjp(f) is the gradient of f's result
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = vjp(square)(x[0_c], cast<f64>(1_c));  // here
});
#endif

#ifdef NO_TANGENT
// says: cubex: jvp(f) takes f's arguments, and then a tangent
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = jvp(square)(x[0_c])[1_c];  // here
});
#endif

#ifdef RULE_WITHOUT_A_SEED
// says: cubex: the rule of with_gradient takes the fn's arguments and a seed
constexpr auto k = kernel([](X x, Y y) {
    return y[0_c] = with_gradient(square, square)(x[0_c]);  // here
});
#endif

#ifdef ACCUMULATING_INTO_AN_INPUT
// says: cubex: accumulating takes a buffer or a tensor, and an Out
constexpr auto first = fn([](auto all) { return all[0_c]; });
constexpr auto k = kernel([](X x) {
    return grad(first)(accumulating(x, x));  // here
});
#endif

#ifdef AT_MOST_A_NUMBER
// says: cubex: at_most takes a count of turns from 1 up, and then a range
constexpr auto k = kernel([](Y y) {
    return for_(at_most<4>(y.len()), [=](auto i) { return y[i] = 0_c; });  // here
});
#endif
