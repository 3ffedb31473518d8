// C++'s statements where the kernel's are needed, and wrong uses of the kernel's.

#ifdef CPP_IF
// says: cubex: C++'s `if`, `?:` and loops cannot see a kernel's values
constexpr auto k = kernel([](X x, Y y) {
    if (x[0_c] > 0_c) return y[0_c] = 0_c;  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef CPP_CONDITIONAL
// says: cubex: C++'s `if`, `?:` and loops cannot see a kernel's values
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = x[0_c] > 0_c ? x[0_c] : x[0_c]; });
#endif

#ifdef CPP_FOR
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) {
    for (int i = 0; i < y.len();) ++i;  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef CPP_RANGE_FOR
// says: cubex: C++'s `for` cannot run over a kernel's range
constexpr auto k = kernel([](Y y) {
    for ([[maybe_unused]] auto i : range(y.len())) continue;  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef CPP_ARRAY
// says: cubex: C++ cannot have a kernel's value as a number
constexpr auto k = kernel([](Y y) {
    constexpr std::array weights{0.5F, 0.25F};
    [[maybe_unused]] const auto weight = weights[unit_pos];  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef CPP_VARIABLE
// says: cubex: C++ cannot have a kernel's value as a number
constexpr auto k = kernel([](X x, Y y) {
    [[maybe_unused]] const float first = x[0_c];  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef CPP_CAST
// says: cubex: C++ cannot have a kernel's value as a number
// errors: 2
constexpr auto k = kernel([](N n, Y y) { return y[0_c] = static_cast<float>(n[0_c]); });
#endif

#ifdef STD_MAX
// says: no matching function for call to
// errors: 2
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = std::max(x[0_c], 0_c); });
#endif

#ifdef STD_MAX_OF_EQUAL_TYPES
// says: cubex: C++'s `if`, `?:` and loops cannot see a kernel's values
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = std::max(x[0_c], x[0_c]); });
#endif

#ifdef STD_SQRT
// says: is ambiguous
// errors: 2
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = std::sqrt(x[0_c]); });
#endif

#ifdef INCREMENT
// says: cubex: a kernel has no ++ or --
constexpr auto k = kernel([](N n) { return n[0_c]++; });
#endif

#ifdef DECREMENT
// says: cubex: a kernel has no ++ or --
constexpr auto k = kernel([](N n) { return --n[0_c]; });
#endif

#ifdef STATEMENT_DROPPED
// says: cubex: a statement does nothing until it is returned or put in block()
constexpr auto k = kernel([](Y y) {
    y[0_c] = 1_c;  // here
    return y[1_c] = 2_c;
});
#endif

#ifdef LOOP_DROPPED
// says: cubex: a statement does nothing until it is returned or put in block()
constexpr auto k = kernel([](Y y) {
    return over(8_c, [=](auto i) {
        for_(range(i), [=](auto j) { return y[i] += y[j]; });  // here
        return y[i] *= 2_c;
    });
});
#endif

#ifdef BARRIER_DROPPED
// says: no effect|unused
constexpr auto k = kernel([](Y y) {
    sync_cube;  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef BARRIER_CALL_DROPPED
// says: cubex: a statement does nothing until it is returned or put in block()
constexpr auto k = kernel([](Y y) {
    sync_cube();  // here
    return y[0_c] = 0_c;
});
#endif

#ifdef COMMA_BETWEEN_STATEMENTS
// says: cubex: a statement does nothing until it is returned or put in block()
constexpr auto k = kernel([](Y y) {
    return over(8_c, [=](auto i) { return y[i] = 1_c, y[i + 8_c] = 2_c; });  // here
});
#endif

#ifdef MISSING_RETURN
// says: cubex: a statement does nothing until it is returned or put in block()
// errors: 3
constexpr auto k = kernel([](Y y) {
    return over(y.len(), [=](auto i) { y[i] = 0_c; });  // here
});
#endif

#ifdef LAMBDA_RETURNS_NOTHING
// says: cubex: this lambda returns nothing
// errors: 2
constexpr auto k = kernel([](Y y) { return over(y.len(), [](auto) {}); });
#endif

#ifdef KERNEL_RETURNS_NOTHING
// says: cubex: this lambda returns nothing
// errors: 2
constexpr auto k = kernel([](Y) {});
#endif

#ifdef FN_RETURNS_NOTHING
// says: cubex: this lambda returns nothing
// errors: 2
constexpr auto k = kernel([](Y y) { return y[0_c] = fn([](auto) {})(y[1_c]); });
#endif

#ifdef COMPARISON_FOR_ASSIGNMENT
// says: cubex: this value is computed and then dropped
constexpr auto k = kernel([](Y y) { return block(y[0_c] == 1_c, y[1_c] = 2_c); });
#endif

#ifdef VALUE_FOR_STATEMENT
// says: cubex: this value is computed and then dropped
// errors: 2
constexpr auto k = kernel([](X x) {
    return over(8_c, [=](auto i) { return x[i] * 2_c; });  // here
});
#endif

#ifdef TOO_FEW_NAMES
// says: cubex: this lambda cannot take the names that are bound for it
// errors: 2
constexpr auto k = kernel([](Y y) { return let(y[0_c], y[1_c], [=](auto a) { return y[2_c] = a; }); });
#endif

#ifdef TOO_MANY_NAMES
// says: cubex: this lambda cannot take the names that are bound for it
// errors: 2
constexpr auto k = kernel([](Y y) { return over(8_c, [=](auto i, auto j) { return y[i] = y[j]; }); });
#endif

#ifdef TYPED_NAME
// says: cubex: C++ cannot have a kernel's value as a number|cubex: this lambda cannot take the names
// shows: `auto` parameter
constexpr auto k = kernel([](Y y) { return for_(range(8_c), [=](int i) { return y[0_c] = 0_c; }); });
#endif

#ifdef TOO_MANY_ARGUMENTS
// says: cubex: this lambda cannot take the names that are bound for it
// errors: 2
constexpr auto k = kernel([](Y y) { return y[0_c] = fn([](auto a) { return a; })(y[1_c], y[2_c]); });
#endif

#ifdef LET_WITHOUT_LAMBDA
// says: cubex: the last operand here is a lambda
constexpr auto k = kernel([](Y y) { return let(y[0_c], y[1_c] = 0_c); });
#endif

#ifdef LAMBDA_AS_ARM
// says: cubex: this is not a value or a statement of a kernel
constexpr auto k = kernel([](Y y) { return if_(unit_pos == 0_c, [=] { return y[0_c] = 0_c; }); });
#endif

#ifdef FOR_WITHOUT_RANGE
// says: cubex: for_ and unroll take a range(...), after a Let or before a lambda
constexpr auto k = kernel([](Y y) { return for_(y.len(), [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef FLOAT_RANGE
// says: cubex: this operation takes integers
constexpr auto k = kernel([](Y y) { return for_(range(y[0_c]), [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef DEFAULT_FIRST
// says: cubex: switch_ takes an integer
constexpr auto k = kernel([](N n) { return switch_(n[0_c], default_(n[1_c] = 0_c), case_(1_c, n[1_c] = 1_c)); });
#endif

#ifdef CASE_AT_RUN_TIME
// says: cubex: switch_ takes an integer
constexpr auto k = kernel([](N n) { return switch_(n[0_c], case_(n[1_c], n[1_c] = 1_c)); });
#endif

#ifdef NOT_CAPTURED
// says: is not captured|no matching function
// shows: captured
// errors: 3
constexpr auto k = kernel([](Y y) { return over(8_c, [](auto i) { return y[i] = 0_c; }); });
#endif
