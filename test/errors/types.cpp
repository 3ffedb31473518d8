// Values of the wrong type.

#ifdef RAW_FLOAT
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](X x, Y y) {
    return over(8_c, [=](auto i) { return y[i] = exp(x[i] * 0.5f) + 1_c; });  // here
});
#endif

#ifdef RAW_INDEX
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return y[0] = 1_c; });
#endif

#ifdef RAW_ASSIGNED
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return y[0_c] = 1; });
#endif

#ifdef RAW_ARGUMENT
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return y[0_c] = fn([](auto v) { return v; })(2) + 1_c; });
#endif

#ifdef RAW_RANGE
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return for_(range(8), [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef RAW_EXTENT
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return over(8, [=](auto i) { return y[i] = 0_c; }); });
#endif

#ifdef RAW_VARIABLE
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Y y) { return let(var(0.0f), [=](auto t) { return y[0_c] = t += 1_c; }); });
#endif

#ifdef RAW_AXIS
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](Matrix m) { return over(m.shape(0), [=](auto i) { return m(i, i) = 0_c; }); });
#endif

#ifdef RAW_CONDITION
// says: cubex: a C++ number cannot enter a kernel
constexpr auto k = kernel([](N n) { return while_(true, n[0_c] += 1_c); });
#endif

#ifdef RAW_RESULT
// says: cubex: a C++ number cannot enter a kernel
// errors: 2
constexpr auto k = kernel([](Y y) { return y[0_c] = fn([](auto) { return 1.0f; })(y[1_c]); });
#endif

#ifdef MIXED_TYPES
// says: cubex: these types differ
// shows: float, unsigned int
constexpr auto k = kernel([](X x, Y y, N n) {
    return over(8_c, [=](auto i) { return y[i] = x[i] + n[i]; });  // here
});
#endif

#ifdef STORE_WITHOUT_CAST
// says: cubex: these types differ
constexpr auto k = kernel([](X x, Out<"h", f16> h) {
    return over(8_c, [=](auto i) { return h[i] = x[i]; });  // here
});
#endif

#ifdef USIZE_INTO_U32
// says: cubex: these types differ
constexpr auto k = kernel([](N n) {
    return over(8_c, [=](auto i) { return n[i] = i; });  // here
});
#endif

#ifdef SIGNED_WITH_UNSIGNED
// says: cubex: these types differ
constexpr auto k = kernel([](Scalar<"s", i32> s, N n) { return if_(s < n[0_c], n[0_c] = 0_c); });
#endif

#ifdef MIXED_WIDTHS
// says: cubex: these lines have different widths
// shows: Line<float, 2>
// shows: Line<float, 4>
constexpr auto k = kernel([](In<"a", Line<f32, 2>> a, Out<"b", Line<f32, 4>> b) {
    return over(8_c, [=](auto i) { return b[i] = a[i] + b[i]; });  // here
});
#endif

#ifdef LINE_INTO_SCALAR
// says: cubex: a scalar is needed here
constexpr auto k = kernel([](In<"a", Line<f32, 4>> a, Y y) {
    return over(8_c, [=](auto i) { return y[i] = a[i]; });  // here
});
#endif

#ifdef LITERAL_TOO_LARGE
// says: cubex: this literal does not fit
constexpr auto k = kernel([](Out<"b", u8> b) { return b[0_c] += 256_c; });
#endif

#ifdef LITERAL_NEGATIVE
// says: cubex: this literal does not fit
constexpr auto k = kernel([](N n) { return n[0_c] = -1_c; });
#endif

#ifdef LITERAL_DECIMAL_AS_INTEGER
// says: cubex: a decimal literal cannot meet an integer
constexpr auto k = kernel([](N n) { return n[0_c] *= 0.5_c; });
#endif

#ifdef LITERAL_PAST_64_BITS
// says: cubex: this literal does not fit
constexpr auto k = kernel([](Y y) { return y[0_c] = 18446744073709551616_c; });
#endif

#ifdef LITERAL_BOUND_TOO_LARGE
// says: cubex: this literal does not fit
constexpr auto k = kernel([](Y y) { return let(5000000000_c, [=](auto v) { return y[v] = 0_c; }); });
#endif

#ifdef ARMS_DIFFER
// says: cubex: the arms of this if_ or switch_ have different types
constexpr auto k = kernel([](X x, Y y, N n) { return y[0_c] = if_(n[0_c] > 0_c, x[0_c], n[0_c]); });
#endif

#ifdef STATEMENT_AS_VALUE
// says: cubex: a value is needed here
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = if_(x[0_c] > 0_c, x[0_c]); });
#endif

#ifdef ASSIGNMENT_AS_CONDITION
// says: cubex: a value is needed here
constexpr auto k = kernel([](N n) { return if_(n[0_c] = 1_c, n[1_c] = 0_c); });
#endif

#ifdef BUFFER_AS_VALUE
// says: cubex: a buffer or an array is not a value
constexpr auto k = kernel([](X x, Y y) { return y[0_c] = x * 2_c; });
#endif

#ifdef BUFFER_ASSIGNED
// says: cubex: a buffer or an array is not a value
constexpr auto k = kernel([](X x, Y y) { return y = x; });
#endif

#ifdef SUM_OF_BOOLS
// says: cubex: this operation takes integers or floats
constexpr auto k = kernel([](N n) { return n[0_c] = (n[0_c] > 1_c) + (n[1_c] > 1_c); });
#endif

#ifdef SHIFT_OF_FLOAT
// says: cubex: this operation takes integers
constexpr auto k = kernel([](Y y) { return y[0_c] = y[0_c] << 1_c; });
#endif

#ifdef ROOT_OF_INTEGER
// says: cubex: this operation takes floats
constexpr auto k = kernel([](N n) { return n[0_c] = sqrt(n[0_c]); });
#endif

#ifdef NOT_OF_INTEGER
// says: cubex: this operation takes bool
constexpr auto k = kernel([](N n) { return if_(!n[0_c], n[0_c] = 1_c); });
#endif

#ifdef LINE_OF_LINES
// says: cubex: a scalar is needed here
constexpr auto k = kernel([](Out<"v", Line<f32, 2>> v) { return v[0_c] = line(v[0_c], v[1_c]); });
#endif

#ifdef ARITHMETIC_IN_FP8
// says: cubex: e4m3 and e5m2 are for storage
constexpr auto k = kernel([](Out<"q", e4m3> q) { return q[0_c] = q[0_c] * q[1_c]; });
#endif

#ifdef NUMBER_AS_CONDITION
// says: cubex: a condition is one bool
constexpr auto k = kernel([](N n) { return if_(n[0_c], n[0_c] = 0_c); });
#endif

#ifdef LINE_AS_CONDITION
// says: cubex: a condition is one bool
constexpr auto k = kernel([](Out<"v", Line<f32, 4>> v) { return if_(v[0_c] > 0_c, v[0_c] = 0_c); });
#endif

#ifdef LINE_OF_THREE
// says: cubex: a line has 1, 2, 4, 8 or 16 lanes
constexpr auto k = kernel([](Y y) { return y[0_c] = lane_sum(line(y[0_c], y[1_c], y[2_c])); });
#endif

#ifdef BIT_CAST_OF_ANOTHER_SIZE
// says: cubex: bit_cast needs types of the same size
constexpr auto k = kernel([](X x, Out<"h", u16> h) { return h[0_c] = bit_cast<u16>(x[0_c]); });
#endif

#ifdef CAST_TO_NO_ELEMENT
// says: cubex: this is not an element type
constexpr auto k = kernel([](Y y) { return y[0_c] = cast<long double>(y[0_c]); });
#endif

#ifdef LIMITS_OF_BOOL
// says: cubex: limits<T> takes a type of number
constexpr auto k = kernel([](Y y) { return y[0_c] = limits<bool>::max; });
#endif

#ifdef DOT_OF_DIFFERENT_WIDTHS
// says: cubex: these lines have different widths
constexpr auto k = kernel([](In<"a", Line<f32, 2>> a, In<"b", Line<f32, 4>> b, Y y) {
    return y[0_c] = dot(a[0_c], b[0_c]);  // here
});
#endif

#ifdef ALL_OF_NUMBERS
// says: cubex: this operation takes bool
constexpr auto k = kernel([](In<"a", Line<f32, 2>> a, Y y) { return if_(all(a[0_c]), y[0_c] = 0_c); });
#endif

#ifdef FORMAT_WITHOUT_VALUE
// says: cubex: the text must have one {} for each value
constexpr auto k = kernel([](X x) { return print_<"{} and {}">(x[0_c]); });
#endif
