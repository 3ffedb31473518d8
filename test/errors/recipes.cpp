// Naming an expression that changes, in each way that the name can be used again.

#ifdef NAMED_PLANE_SUM
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](X x, Y y) {
    auto total = plane_sum(x[unit_pos]);
    return if_(unit_pos == 0_c, y[0_c] = total);  // here
});
#endif

#ifdef NAMED_READ_OF_OUTPUT
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto old = y[0_c];
    return block(y[0_c] = y[1_c], y[1_c] = old);  // here
});
#endif

#ifdef NAMED_READ_IN_PLACE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](In<"x", f32, in_place> x, Y y) {
    const auto old = x[0_c];
    return y[0_c] = old * 2_c;  // here
});
#endif

#ifdef NAMED_ATOMIC
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](N n) {
    auto ticket = atomic_add(n[0_c], 1_c);
    return n[ticket] = 1_c;  // here
});
#endif

#ifdef NAMED_READ_OF_VARIABLE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    return let(var<f32>(0_c), [=](auto total) {
        auto twice = total * 2_c;
        return block(total = 1_c, y[0_c] = twice);  // here
    });
});
#endif

#ifdef NAMED_CALL
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](X x, Y y) {
    auto total = cube_sum(x[unit_pos]);
    return if_(unit_pos == 0_c, y[0_c] = total);  // here
});
#endif

#ifdef NAMED_AND_CAPTURED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto old = y[0_c];
    return for_(range(4_c), [=](auto i) { return y[i] = old; });  // here
});
#endif

#ifdef NAMED_AND_CAPTURED_BY_REFERENCE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto old = y[0_c];
    return for_(range(4_c), [&](auto i) { return y[i] = old; });  // here
});
#endif

#ifdef NAMED_BY_REFERENCE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto&& old = y[0_c];
    return y[1_c] = old;  // here
});
#endif

#ifdef NAMED_AND_ASSIGNED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y, N n) {
    auto slot = y[n[0_c]];
    return block(n[0_c] += 1_c, slot = 0_c);  // here
});
#endif

#ifdef NAMED_AND_UPDATED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto slot = y[0_c];
    return slot += 1_c;  // here
});
#endif

#ifdef NAMED_AND_INDEXED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Out<"v", Line<f32, 2>> v, Y y) {
    auto old = v[0_c];
    return block(v[0_c] = 0_c, y[0_c] = old[1_c]);  // here
});
#endif

#ifdef NAMED_AND_PASSED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto old = y[0_c];
    return y[1_c] = fn([](auto v) { return v; })(old);  // here
});
#endif

#ifdef NAMED_AND_BOUND
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    auto old = y[0_c];
    return let(old, [=](auto v) { return y[1_c] = v; });  // here
});
#endif

#ifdef NAMED_SLICE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y, N n) {
    auto part = y.slice(n[0_c], 8_c);
    return block(n[0_c] = 1_c, part(0_c) = 0_c);  // here
});
#endif

#ifdef NAMED_SLICE_MEASURED
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y, N n) {
    auto part = y.slice(n[0_c], 8_c);
    return block(n[0_c] = 1_c, n[1_c] = cast<u32>(part.len()));  // here
});
#endif

#ifdef NAMED_RANGE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y, N n) {
    auto all_of_it = range(n[0_c]);
    return for_(all_of_it, [=](auto i) { return y[i] = 0_c; });  // here
});
#endif

#ifdef NAMED_AS_ARGUMENT_OF_LAMBDA
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    const auto square = [](auto v) { return v * v; };  // here
    return y[0_c] = square(y[0_c]);
});
#endif

#ifdef NAMED_ATOMIC_NEVER_USED
// says: unused variable|set but not used
constexpr auto k = kernel([](N n) {
    auto old = atomic_add(n[0_c], 1_c);  // here
    return n[1_c] = 0_c;
});
#endif
