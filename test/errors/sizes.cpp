// Kernels past the stated limits. test/front/sizes_test.cpp has those just within them.

#ifdef OVERSIZED_EXPRESSION
// says: cubex: this is too large
constexpr auto k = kernel([](X x, Y y) {
    const auto square = [](auto v) { return v * v; };
    const auto power16 = [=](auto v) { return square(square(square(square(v)))); };
    return y[0_c] = power16(power16(power16(power16(x[0_c]))));  // here
});
#endif

#ifdef DEEP_EXPRESSION
// says: cubex: this is too large
template <int... i> constexpr auto sum(X x, std::integer_sequence<int, i...>) {
    return ((x[0_c] + ... + lit<i>)+... + lit<i>);
}
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = sum(x, std::make_integer_sequence<int, 200>{}); });  // here
#endif

#ifdef OVERSIZED_KERNEL
// says: cubex: this is too large
constexpr auto ten = [](auto s) { return block(s, s, s, s, s, s, s, s, s, s); };
constexpr auto k = kernel([](N n) { return ten(ten(ten(ten(ten(n[0_c] += 1_c))))); });  // here
#endif

#ifdef RECURSION
// says: cubex: a fn cannot call itself
constexpr auto factorial = fn([](auto self, auto v) { return if_(v < 2_c, 1_c, v * self(self, v - 1_c)); });
constexpr auto k = kernel([](N n) { return n[0_c] = factorial(factorial, n[0_c]); });  // here
#endif

#ifdef RECURSION_BY_ANOTHER_ROAD
// says: cubex: let, fn and loops nest more than
struct Count {
    template <class Buffer> constexpr auto operator()(Buffer n) const { return if_(n[0_c] < 9_c, fn(*this)(n)); }
};
constexpr auto k = kernel([](N n) { return fn(Count{})(n); });  // here
#endif

#ifdef OVERSIZED_LAUNCHER
// says: cubex: a launcher may have 1000000 nodes
constexpr auto ten = [](auto s) { return block(s, s, s, s, s, s, s, s, s, s); };
constexpr auto k = kernel([](N) { return ten(ten(ten(ten(block(sync_cube, fence, sync_cube))))); });
constexpr auto five = variants(k, k, k, k, k);
const auto exported = launcher("many", five, five, five, five, five);  // here
#endif

#ifdef EXPRESSION_OF_TWO_TO_THE_64_NODES
// says: cubex: this is too large
template <int rounds> constexpr auto squared(auto v) {
    if constexpr (rounds == 0)
        return v;
    else
        return squared<rounds - 1>(v * v);
}
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = squared<64>(x[0_c]); });  // here
#endif

#ifdef KERNEL_OF_TWO_TO_THE_40_STATEMENTS
// says: cubex: this is too large
template <int rounds> constexpr auto doubled(auto s) {
    if constexpr (rounds == 0)
        return s;
    else
        return doubled<rounds - 1>(block(s, s));
}
constexpr auto k = kernel([](N n) { return doubled<40>(n[0_c] += 1_c); });  // here
#endif

#ifdef FNS_THAT_DOUBLE_40_TIMES
// says: cubex: this is too large
template <int rounds> constexpr auto twice = fn([](auto v) { return twice<rounds - 1>(v) + twice<rounds - 1>(v); });
template <> constexpr auto twice<0> = fn([](auto v) { return v; });
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = twice<40>(x[0_c]); });  // here
#endif

#ifdef LOOPS_65_DEEP
// says: cubex: let, fn and loops nest more than 64 deep
template <int depth> constexpr auto nest(N n) {
    if constexpr (depth == 0)
        return n[0_c] += 1_c;
    else
        return for_(range(2_c), [=](auto) { return nest<depth - 1>(n); });
}
constexpr auto k = kernel([](N n) { return nest<65>(n); });  // here
#endif

#ifdef VALUES_65_DEEP
// says: cubex: let, fn and loops nest more than 64 deep
template <int depth> constexpr auto nest(auto v) {
    if constexpr (depth == 0)
        return v;
    else
        return let(v + 1_c, [](auto w) { return nest<depth - 1>(w); });
}
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = nest<65>(x[0_c]); });  // here
#endif

#ifdef VALUES_200_DEEP
// says: cubex: let, fn and loops nest more than 64 deep
template <int depth> constexpr auto nest(auto v) {
    if constexpr (depth == 0)
        return v;
    else
        return let(v + 1_c, [](auto w) { return nest<depth - 1>(w); });
}
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = nest<200>(x[0_c]); });  // here
#endif

#ifdef BRANCHES_500_DEEP
// says: cubex: this is too large
template <int depth> constexpr auto nest(N n) {
    if constexpr (depth == 0)
        return n[0_c] += 1_c;
    else
        return if_(unit_pos != lit<depth>, nest<depth - 1>(n));
}
constexpr auto k = kernel([](N n) { return nest<500>(n); });  // here
#endif

#ifdef LET_OF_129_NAMES
// says: cubex: a let or a fn takes at most 128 operands
template <int... i> constexpr auto many(X x, Y y, std::integer_sequence<int, i...>) {
    return let(x[lit<i>]..., [=](auto first, auto...) { return y[0_c] = first; });  // here
}
constexpr auto k = kernel([](X x, Y y) { return many(x, y, std::make_integer_sequence<int, 129>{}); });
#endif
