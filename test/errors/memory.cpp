// Wrong uses of buffers, tensors, variables and structs.

#ifdef WRITE_INPUT
// says: cubex: an In or a table is read-only
constexpr auto k = kernel([](X x) {
    return over(8_c, [=](auto i) { return x[i] = 0_c; });  // here
});
#endif

#ifdef UPDATE_INPUT
// says: cubex: an In or a table is read-only
constexpr auto k = kernel([](X x) {
    return over(8_c, [=](auto i) { return x[i] += 1_c; });  // here
});
#endif

#ifdef ATOMIC_ON_INPUT
// says: cubex: an In or a table is read-only
constexpr auto k = kernel([](X x) { return atomic_add(x[0_c], 1_c); });
#endif

#ifdef WRITE_LET_VALUE
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](X x) { return let(x[0_c], [=](auto v) { return v = v + 1_c; }); });
#endif

#ifdef WRITE_LET_VALUE_FROM_ITSELF
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](X x) { return let(x[0_c], [=](auto v) { return v = v; }); });
#endif

#ifdef WRITE_ARGUMENT
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](Y y) { return fn([](auto v) { return v += 1_c; })(y[0_c]); });
#endif

#ifdef WRITE_LOOP_INDEX
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](Y y) { return for_(range(y.len()), [=](auto i) { return i += 1_c; }); });
#endif

#ifdef WRITE_SCALAR_PARAMETER
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](Scalar<"s", f32> s) { return s = 0_c; });
#endif

#ifdef REF_OF_VALUE
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](Y y) { return fn([](auto v) { return v = 0_c; })(ref(y[0_c] + 1_c)); });
#endif

#ifdef FLOAT_INDEX
// says: cubex: an index is one integer
constexpr auto k = kernel([](X x, Y y) { return y[x[0_c]] = 0_c; });
#endif

#ifdef LANE_OUT_OF_RANGE
// says: cubex: an index is one integer
constexpr auto k = kernel([](Out<"v", Line<f32, 4>> v) { return v[0_c][4_c] = 0_c; });
#endif

#ifdef INDEX_OF_SCALAR
// says: cubex: only a buffer, an array, a line or a tuple takes [index]
constexpr auto k = kernel([](Y y) { return y[0_c][0_c] = 0_c; });
#endif

#ifdef MATRIX_WITH_ONE_INDEX
// says: cubex: give one coordinate for each axis
constexpr auto k = kernel([](Matrix m) { return m[0_c][1_c] = 0_c; });
#endif

#ifdef AXIS_OUT_OF_RANGE
// says: cubex: give one coordinate for each axis
constexpr auto k = kernel([](Matrix m) { return m(m.shape(2_c), 0_c) = 0_c; });
#endif

#ifdef MATRIX_WITH_COMMA
// says: left operand of comma operator has no effect|cubex: give one coordinate
// errors: 2
constexpr auto k = kernel([](Matrix m) {
    return over(8_c, [=](auto i) { return m[i, i] = 0_c; });  // here
});
#endif

#ifdef SLICE_OF_TENSOR
// says: cubex: this takes a buffer, an array or a slice
constexpr auto k = kernel([](Matrix m) { return m.slice(0_c, 4_c)[0_c] = 0_c; });
#endif

#ifdef SIZE_OF_BUFFER
// says: cubex: size() counts the lanes of a line
constexpr auto k = kernel([](Y y) { return over(y.size(), [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef LEN_WITHOUT_PARENTHESES
// says: cubex: len is a function
constexpr auto k = kernel([](Y y) { return over(y.len, [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef LEN_WITHOUT_PARENTHESES_COMPARED
// says: cubex: len is a function
constexpr auto k = kernel([](Y y) { return if_(unit_pos < y.len, y[unit_pos] = 0_c); });
#endif

#ifdef TUPLE_AT_RUN_TIME
// says: cubex: a literal in range is needed here
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = tuple(x[0_c], x[1_c])[unit_pos]; });
#endif

#ifdef SEQUENCE_PAST_ITS_END
// says: cubex: a literal in range is needed here
constexpr auto k = kernel([](Sequence<X, 2> x, Y y) { return y[0_c] = x[2_c][0_c]; });
#endif

#ifdef ATOMIC_ON_BYTES
// says: cubex: an atomic takes one number of 16, 32 or 64 bits
constexpr auto k = kernel([](Out<"b", u8> b) { return atomic_add(b[0_c], 1_c); });
#endif

#ifdef MEMBER_OF_ANOTHER_STRUCT
// says: cubex: this does not match the members of the struct
constexpr auto k = kernel([](Out<"p", Point> p) { return p[0_c][member<&Plain::x>] = 0_c; });
#endif

#ifdef TOO_FEW_MEMBERS
// says: cubex: this does not match the members of the struct
constexpr auto k = kernel([](Out<"p", Point> p) { return p[0_c] = make<Point>(1_c); });
#endif

#ifdef SUM_OF_STRUCTS
// says: cubex: a struct or a tuple has no operators
// shows: Point
constexpr auto k = kernel([](Out<"p", Point> p) { return p[0_c] = p[0_c] + p[1_c]; });
#endif

#ifdef SCALED_STRUCT
// says: cubex: a struct or a tuple has no operators
constexpr auto k = kernel([](Out<"p", Point> p) { return p[0_c] = 2_c * p[1_c]; });
#endif

#ifdef UPDATED_STRUCT
// says: cubex: a struct or a tuple has no operators
constexpr auto k = kernel([](Out<"p", Point> p) { return p[0_c] += p[1_c]; });
#endif

#ifdef RAW_ENUMERATOR
// says: cubex: a C++ number cannot enter a kernel
enum class Mode : u8 { off, on };
constexpr auto k = kernel([](Scalar<"mode", Mode> mode, Y y) { return if_(mode == Mode::on, y[0_c] = 1_c); });  // here
#endif

#ifdef VAR_OUTSIDE_LET
// says: cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var
constexpr auto k = kernel([](Y y) {
    auto total = var<f32>(0_c);
    return total += y[0_c];  // here
});
#endif

#ifdef VAR_ASSIGNED_OUTSIDE_LET
// says: cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var
constexpr auto k = kernel([](Y y) {
    auto total = var<f32>(0_c);
    return total = y[0_c];  // here
});
#endif

#ifdef VAR_IN_BLOCK
// says: cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var
constexpr auto k = kernel([](Y y) { return block(var(0_c), y[0_c] = 0_c); });
#endif

#ifdef SHARED_OUTSIDE_LET
// says: cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var
constexpr auto k = kernel([](Y y) {
    auto tile = shared<f32, 64>;
    return tile[unit_pos] = y[unit_pos];  // here
});
#endif

#ifdef VAR_AS_BODY
// says: cubex: var, local, shared and scratch declare a name: write var(name = value) for a Var
// errors: 2
constexpr auto k = kernel([](Y y) { return let(y[0_c], [](auto v) { return var(v); }); });
#endif

#ifdef ARRAY_OF_NOTHING
// says: cubex: an array has at least one element
constexpr auto k = kernel([](Y y) { return let(local<f32, 0>, [=](auto a) { return y[0_c] = a[0_c]; }); });
#endif

#ifdef BAD_ALIGNMENT
// says: cubex: aligned takes a power of two
constexpr auto k = kernel([](Y y) {
    return let(aligned<24>(shared<f32, 8>), [=](auto a) { return y[0_c] = a[0_c]; });  // here
});
#endif

#ifdef ARRAY_ESCAPES
// says: cubex: a buffer or an array cannot be the result
constexpr auto k = kernel([](Y y) { return y[0_c] = let(local<f32, 4>, [](auto a) { return a; })[0_c]; });
#endif
