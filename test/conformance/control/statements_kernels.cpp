// Branches, loops, jumps and functions. Each fn here has a twin in plain C++ in the test file.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class Lambda> constexpr auto each(Lambda lambda) {
    return kernel([=](In<"x", i32> x, Out<"y", i32> y) {
        return over(x.len(), [=](auto i) { return y[i] = fn(lambda)(x[i]); });
    });
}

// Gives the last value of a variable that starts at 0.
template <class Lambda> constexpr auto tracing(Lambda lambda) {
    return each([=](auto x) { return let(var<i32>(0_c), [=](auto t) { return block(lambda(x, t), t); }); });
}

// Appends a digit to a trace, and gives a value.
constexpr auto note = fn([](auto trace, auto digit, auto value) { return block(trace = trace * 10_c + digit, value); });

constexpr auto if_statement = tracing([](auto x, auto t) {
    return block(if_(x > 0_c, t += 1_c), if_(x % 2_c == 0_c, t += 10_c, if_(x < -5_c, t += 100_c, t += 1000_c)));
});
constexpr auto if_value = each([](auto x) { return if_(x < 0_c, -x, if_(x > 9_c, 9_c, x * x)) + 1_c; });
constexpr auto switch_statement = tracing([](auto x, auto t) {
    return block(switch_(x, case_(-3_c, t = 1_c), case_(0_c, 4_c, 7_c, t = 2_c)),
                 switch_(t, case_(1_c, t = 2_c), case_(2_c, t = 30_c), default_(t = -1_c)));
});
constexpr auto switch_value =
    each([](auto x) { return switch_(x % 4_c, case_(0_c, x), case_(1_c, -1_c, 50_c), default_(x * 3_c)); });
constexpr auto break_in_switch = tracing([](auto x, auto t) {
    return for_(range(x), [=](auto i) {
        return block(switch_(i, case_(2_c, continue_), case_(7_c, break_), default_(t += i)), t += 100_c);
    });
});

constexpr auto collatz = tracing([](auto x, auto t) {
    return let(var(x), [=](auto n) {
        return while_(n > 1_c, block(t += 1_c, if_(n % 2_c == 0_c, block(n /= 2_c, continue_)), n = n * 3_c + 1_c));
    });
});
constexpr auto endless = tracing([](auto x, auto t) { return loop(block(t += 3_c, if_(t > x, break_))); });

template <bool outer, bool inner> constexpr auto nested() {
    return tracing([](auto x, auto t) {
        const auto repeat = []<bool unrolled>(std::bool_constant<unrolled>, auto body) {
            if constexpr (unrolled) {
                return unroll(range(-1_c, 4_c), body);
            } else {
                return for_(range(-1_c, 4_c), body);
            }
        };
        return repeat(std::bool_constant<outer>{}, [=](auto i) {
            return block(
                if_(i == x % 5_c, continue_),
                repeat(std::bool_constant<inner>{},
                       [=](auto j) { return block(if_(j == i, continue_), if_(i * j > x, break_), t = t * 3_c + j); }),
                if_(i * 7_c == x, break_),
                if_(i == 2_c && x == 11_c, return_(t - 1_c)),
                t += 5_c);
        });
    });
}
constexpr auto triangle = tracing([](auto x, auto t) {
    return unroll(range(-1_c, 4_c), [=](auto i) { return unroll(range(i), [=](auto j) { return t += x * j + i; }); });
});
constexpr auto comptime_loop =
    tracing([](auto x, auto t) { return static_for<3>([=](auto i) { return t = t * x + lit<decltype(i){} + 1>; }); });
constexpr auto bounds_once = tracing([](auto x, auto t) {
    return let(var(x), [=](auto end) { return for_(range(end), [=](auto) { return block(end -= 1_c, t += 1_c); }); });
});

constexpr auto not_negative = fn([](auto x) { return block(if_(x < 0_c, return_(0_c)), x); });
constexpr auto early_return = each([](auto x) { return not_negative(x) + 1_c; });
constexpr auto first_factor = each([](auto x) {
    return block(
        for_(range(x), [=](auto a) { return for_(range(x), [=](auto b) { return if_(a * b == x, return_(a)); }); }),
        -1_c);
});
constexpr auto only_returns = each([](auto x) {
    return let(var(x), [=](auto n) {
        return loop(block(for_(range(9_c), [=](auto) { return block(n += 1_c, if_(n % 4_c == 0_c, break_)); }),
                          if_(n > 20_c, return_(n))));
    });
});
constexpr auto every_case_returns =
    each([](auto x) { return switch_(x, case_(1_c, return_(x)), default_(if_(x < 0_c, return_(-x), return_(0_c)))); });
constexpr auto return_in_caller_loop = tracing([](auto x, auto t) {
    const auto add_odd = fn([=](auto i) { return block(if_(i % 2_c == 0_c, return_), t += i); });
    return for_(range(x), [=](auto i) { return block(add_odd(i), t += 100_c); });
});

constexpr auto swap = fn([](auto a, auto b) { return let(a, [=](auto old) { return block(a = b, b = old); }); });
constexpr auto references = tracing([](auto x, auto t) {
    return let(var(x), local<i32, 2>, [=](auto v, auto pair) {
        return block(pair[0_c] = 1_c,
                     pair[1_c] = 2_c,
                     swap(ref(v), ref(pair[t])),
                     let(ref(pair[t]), [=](auto first) { return block(t = 1_c, first *= 2_c); }),
                     t = pair[0_c] * 100_c + pair[1_c] * 10_c + v);
    });
});
constexpr auto snapshots = tracing([](auto x, auto t) {
    const auto bump = fn([=](auto old) { return block(t += 1_c, old + old); });
    return block(t = x, let(t, [=](auto before) { return block(t = bump(t) + t, t += before * 100_c); }));
});
constexpr auto twice = fn([](auto f, auto x) { return f(f(x)); });
constexpr auto higher_order = each([](auto x) {
    const auto step = fn([=](auto v) { return not_negative(v - 3_c) + x; });
    return twice(fn([=](auto v) { return twice(step, v); }), x);
});

constexpr auto operand_order = tracing([](auto x, auto t) {
    return let(note(ref(t), 1_c, x) - note(ref(t), 2_c, x) * note(ref(t), 3_c, x),
               select(note(ref(t), 4_c, x > 0_c), note(ref(t), 5_c, x), note(ref(t), 6_c, -x)),
               [=](auto a, auto b) { return t += a + b; });
});
constexpr auto read_before_write =
    tracing([](auto x, auto t) { return block(t = x, t = t + note(ref(t), 1_c, x) + t, t += note(ref(t), 2_c, x)); });
constexpr auto place_once = tracing([](auto x, auto t) {
    return let(local<i32, 1>, [=](auto a) {
        return block(a[note(ref(t), 1_c, 0_c)] = note(ref(t), 2_c, x),
                     a[note(ref(t), 3_c, 0_c)] += note(ref(t), 4_c, x),
                     t += a[0_c]);
    });
});
constexpr auto short_circuit = tracing([](auto x, auto t) {
    return if_((note(ref(t), 1_c, x > 0_c) && note(ref(t), 2_c, x % 2_c == 0_c)) || note(ref(t), 3_c, x < -4_c),
               t = -t);
});

constexpr auto leaving = kernel([](In<"x", i32> x, Out<"y", i32> y) {
    const auto stop_at = fn([](auto a, auto b) { return if_(a == b, terminate_); });
    return over(x.len(), [=](auto i) {
        return block(y[i] = 1_c,
                     if_(x[i] < -10_c, return_),
                     for_(range(-2_c, 3_c), [=](auto k) { return block(stop_at(k, x[i]), y[i] += 1_c); }),
                     unroll(range(-1_c, 2_c), [=](auto k) { return block(stop_at(k + 10_c, x[i]), y[i] += 10_c); }),
                     y[i] += 100_c);
    });
});

}  // namespace

#define EXPORT(name) launcher(#name, name)

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           EXPORT(if_statement),
                           EXPORT(if_value),
                           EXPORT(switch_statement),
                           EXPORT(switch_value),
                           EXPORT(break_in_switch),
                           EXPORT(collatz),
                           EXPORT(endless),
                           launcher("for_in_for", nested<false, false>()),
                           launcher("for_in_unroll", nested<true, false>()),
                           launcher("unroll_in_for", nested<false, true>()),
                           launcher("unroll_in_unroll", nested<true, true>()),
                           EXPORT(triangle),
                           EXPORT(comptime_loop),
                           EXPORT(bounds_once),
                           EXPORT(early_return),
                           EXPORT(first_factor),
                           EXPORT(only_returns),
                           EXPORT(return_in_caller_loop),
                           EXPORT(references),
                           EXPORT(snapshots),
                           EXPORT(higher_order),
                           EXPORT(operand_order),
                           EXPORT(read_before_write),
                           EXPORT(place_once),
                           EXPORT(short_circuit),
                           EXPORT(leaving),
                           EXPORT(every_case_returns));
}
