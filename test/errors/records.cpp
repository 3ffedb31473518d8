// Mistakes with vectors, matrices, arrays and the members of structs.
using namespace cubex::linear;

#ifdef MEMBER_OF_LINE
// says: member named 'x'
constexpr auto k = kernel([](In<"v", Line<f32, 4>> v, Y y) {
    return over(y.len(), [=](auto i) { return y[i] = v[i].x; });  // here
});
#endif

#ifdef MEMBER_BY_DOT
// says: member named 'x'
constexpr auto k = kernel([](In<"p", Point> p, Y y) {
    return over(y.len(), [=](auto i) { return y[i] = p[i].x; });  // here
});
#endif

#ifdef LIT_OF_PLAIN_STRUCT
// says: cubex: this is not an element type
constexpr auto constant = lit<Plain{1}>;
#endif

#ifdef CROSS_OF_PAIRS
// says: cubex: this takes a Vec
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = cross(swizzle<"xy">(v[0_c]), swizzle<"xy">(v[1_c]));  // here
});
#endif

#ifdef SWIZZLE_PAST_END
// says: cubex: swizzle takes 1 to 4 of the letters
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = swizzle<"w">(v[0_c]);  // here
});
#endif

#ifdef SWIZZLE_ASSIGNED_TWICE
// says: cubex: this cannot be assigned
constexpr auto k = kernel([](Out<"v", Vec3<f32>> v) {
    return swizzle<"xx">(v[0_c]) = 0_c;  // here
});
#endif

#ifdef VEC_OF_FIVE
// says: cubex: a Vec has 2, 3 or 4 lanes
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = length(vec(v[0_c], 1_c, 2_c));  // here
});
#endif

#ifdef VEC_WITH_LINE
// says: cubex: these types differ
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = length(vec(v[0_c], 1_c) + fill<4>(1.0_c));  // here
});
#endif

#ifdef VEC_STORED_AS_SCALAR
// says: cubex: a scalar is needed here
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = v[0_c];  // here
});
#endif

#ifdef PRODUCT_OF_OTHER_SHAPES
// says: cubex: these shapes do not suit
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = length(identity<Mat2<f32>>() * v[0_c]);  // here
});
#endif

#ifdef MAT_PLUS_SCALAR
// says: cubex: these shapes do not suit
constexpr auto k = kernel([](In<"v", Vec3<f32>> v, Y y) {
    return y[0_c] = trace(outer(v[0_c], v[1_c]) + 1_c);  // here
});
#endif

#ifdef COMPLEX_OF_OTHER_TYPE
// says: cubex: these types differ
constexpr auto k = kernel([](X x, Out<"z", Complex<f32>> z) {
    return z[0_c] = z[0_c] * cast<f64>(x[0_c]);  // here
});
#endif

#ifdef FORMAT_OF_OTHER_TYPE
// says: cubex: the text must have one {} for each value
constexpr auto k = kernel([](X x) {
    return print_<"{:x}">(x[0_c]);  // here
});
#endif

#ifdef ARRAY_INDEX_PAST_END
// says: cubex: an index is one integer
constexpr auto k = kernel([](In<"a", std::array<f32, 3>> a, Y y) {
    return y[0_c] = a[0_c][3_c];  // here
});
#endif

#ifdef MEMBER_OF_LET_BY_DOT
// says: member named 'x'
constexpr auto k = kernel([](In<"points", Point> points, Y y) {
    Let<"p", Point> p;
    return block(p = points[0_c], y[0_c] = p.x);  // here
});
#endif

#ifdef MAT_FROM_ONE
// says: cubex: the only number that a Mat, a Complex or an array takes is 0_c
constexpr auto k = kernel([](Out<"m", Mat3<f32>> m) { return m[0_c] = 1_c; });
#endif
