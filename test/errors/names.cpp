// Mistakes with Let and Var.

#ifdef LOOP_WITHOUT_NAME
// says: cubex: a Let comes before each range or extent
constexpr auto k = kernel([](Y y) {
    return for_(range(4_c), y[0_c] = 0_c, y[1_c] = 0_c);  // here
});
#endif

#ifdef LOOP_OVER_VAR
// says: cubex: a Let comes before each range or extent
constexpr auto k = kernel([](Y y) {
    Var<"i", usize> i;
    return for_(i, range(4_c), y[i] = 0_c);  // here
});
#endif

#ifdef LOOP_WITHOUT_RANGE
// says: cubex: for_ and unroll take a range(...), after a Let or before a lambda
constexpr auto k = kernel([](Y y) {
    Let<"i", usize> i;
    return for_(i, y.len(), y[i] = 0_c);  // here
});
#endif

#ifdef LOOP_OF_OTHER_TYPE
// says: cubex: these types differ
constexpr auto k = kernel([](Y y) {
    Let<"i", i32> i;
    return for_(i, range(y.len()), y[i] = 0_c);  // here
});
#endif

#ifdef EXTENT_OF_OTHER_TYPE
// says: cubex: a Let comes before each range or extent
constexpr auto k = kernel([](Y y) {
    Let<"i", u32> i;
    return over(i, y.len(), y[i] = 0_c);  // here
});
#endif

#ifdef EXTENT_WITHOUT_NAME
// says: cubex: the last operand here is a lambda
constexpr auto k = kernel([](Y y) {
    return over(y.len(), y[absolute_pos] = 0_c);  // here
});
#endif

#ifdef LET_IN_VAR
// says: cubex: var takes name = value for a Var
constexpr auto k = kernel([](X x, Y y) {
    Let<"top", f32> top;
    return block(var(top = x[0_c]), y[0_c] = top);  // here
});
#endif

#ifdef VAR_WITHOUT_VALUE
// says: cubex: var, local, shared and scratch declare a name
constexpr auto k = kernel([](Y y) {
    Var<"sum", f32> sum;
    return block(var(sum), y[0_c] = sum);  // here
});
#endif

#ifdef LET_UPDATED
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](X x, Y y) {
    Let<"top", f32> top;
    return block(top = x[0_c], top += 1_c, y[0_c] = top);  // here
});
#endif

#ifdef LET_OF_OTHER_TYPE
// says: cubex: these types differ
constexpr auto k = kernel([](X x, Y y) {
    Let<"n", u32> n;
    return block(n = x.len(), y[n] = 0_c);  // here
});
#endif

#ifdef LET_OF_OTHER_MEMORY
// says: cubex: this is not the memory that the Let was declared for
constexpr auto k = kernel([](Y y) {
    Let<"part", const f32[]> part;
    return block(part = y.slice(0_c, 2_c), y[2_c] = part[0_c]);  // here
});
#endif

#ifdef UNPACKED_INTO_TOO_FEW
// says: cubex: tuple(a, b) = value takes a tuple with one part for each name
constexpr auto k = kernel([](X x, Y y) {
    Let<"a", f32> a;
    Let<"b", f32> b;
    return block(tuple(a, b) = tuple(x[0_c], x[1_c], x[2_c]), y[0_c] = a + b);  // here
});
#endif

#ifdef DROPPED_IN_LOOP
// says: cubex: this value is computed and then dropped
constexpr auto k = kernel([](Y y) {
    Let<"i", usize> i;
    return over(i, y.len(), y[i] = 0_c, y[i] * 2_c);  // here
});
#endif

#ifdef VAR_OF_PLAIN_STRUCT
// says: cubex: a Let or a Var has the type of a value
Var<"p", Plain> p;
#endif

#ifdef RECIPE_OF_VAR
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    Var<"sum", f32> sum;
    auto twice = sum * 2_c;
    return block(var(sum = 1_c), y[0_c] = twice);  // here
});
#endif

#ifdef CALL_THAT_READS_A_VAR
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    Var<"sum", f32> sum;
    auto next = fn([=] { return block(sum += 1_c, sum); })();
    return block(var(sum = 1_c), y[0_c] = next);  // here
});
#endif

#ifdef CALL_THAT_READS_A_BOUND_VARIABLE
// says: cubex: `auto` names a recipe, not a value
constexpr auto k = kernel([](Y y) {
    return let(var(0.0_c), [=](auto sum) {
        auto next = fn([=](auto v) { return let(var(v), [=](auto own) { return own + sum; }); })(1.0_c);
        return y[0_c] = next;  // here
    });
});
#endif

#ifdef LET_UNPACKS_INTO_TOO_FEW
// says: cubex: this lambda cannot take the names that are bound for it
// errors: 2
constexpr auto k = kernel([](X x, Y y) {
    return let(tuple(x[0_c], x[1_c], x[2_c]), [=](auto a, auto b) { return y[0_c] = a + b; });  // here
});
#endif

#ifdef EVALUATE_WITH_POSITION
// says: cubex: evaluate takes a pure fn
const auto found = cubex::evaluate(fn([](auto n) { return n + unit_pos; }), 1U);
#endif

#ifdef IF_WITH_SEVERAL_STATEMENTS
// says: cubex: if_ takes a condition, one statement
constexpr auto k = kernel([](Y y) { return if_(y[0_c] > 0_c, y[1_c] = 1_c, y[2_c] = 2_c, y[3_c] = 3_c); });
#endif

#ifdef DECIMAL_TIMES_INDEX
// says: cubex: a decimal literal cannot meet an integer
constexpr auto k = kernel([](Y y) {
    Let<"i", u32> i;
    return for_(i, range(4_c), y[i] = lit<-1.57> * i);  // here
});
#endif

#ifdef NAME_NOT_DECLARED
// says: was not declared|undeclared identifier
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = x[0_c] + top; });
#endif
