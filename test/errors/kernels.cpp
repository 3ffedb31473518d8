// Wrong signatures and exports.

#ifdef AUTO_PARAMETER
// says: cubex: each parameter of a kernel is an In
constexpr auto k = kernel([](auto y) { return y[0_c] = 0_c; });
#endif

#ifdef POINTER_PARAMETER
// says: cubex: each parameter of a kernel is an In
constexpr auto k = kernel([](float*, Y y) { return y[0_c] = 0_c; });
#endif

#ifdef FN_AS_KERNEL
// says: cubex: each parameter of a kernel is an In
constexpr auto k = kernel(fn([](auto x) { return x; }));
#endif

#ifdef REPEATED_NAME
// says: cubex: two parameters of this kernel have the same name
constexpr auto k = kernel([](In<"x", f32> a, Out<"x", f32> b) { return b[0_c] = a[0_c]; });
#endif

#ifdef BUFFER_OF_USIZE
// says: cubex: this is not an element type
constexpr auto k = kernel([](Out<"p", usize> p) { return p[0_c] = unit_pos; });
#endif

#ifdef STRUCT_NOT_ADAPTED
// says: cubex: this is not an element type
constexpr auto k = kernel([](Out<"p", Plain> p) { return p[0_c] = p[1_c]; });
#endif

#ifdef BUFFER_OF_LINES_OF_THREE
// says: cubex: this is not an element type
constexpr auto k = kernel([](Out<"v", Line<f32, 3>> v) { return v[0_c] = v[1_c] + 1_c; });
#endif

#ifdef TENSOR_OF_NINE_AXES
// says: cubex: a tensor has 1 to 8 axes
constexpr auto k = kernel([](OutTensor<"t", f32, 9> t) { return t.storage()[0_c] = 0_c; });
#endif

#ifdef EMPTY_SEQUENCE
// says: cubex: a Sequence has 1 to 64 parameters
constexpr auto k = kernel([](Sequence<X, 0>, Y y) { return y[0_c] = 0_c; });
#endif

#ifdef CUBE_TOO_LARGE
// says: cubex: a cube has 1 to 1024 units
constexpr auto k = kernel(cube<64, 32>, [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef CLUSTER_TOO_LARGE
// says: cubex: a cluster has 1 to 8 cubes
constexpr auto k = kernel(cube<64>, cluster<9>, [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef NONE_RESIDENT
// says: cubex: resident takes 1 to 32 cubes
constexpr auto k = kernel(cube<64>, resident<0>, [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef NO_TENSOR_TO_JOIN
// says: cubex: joined_axes takes 1 to 11 tensors
constexpr auto k = joined_axes<{.tensors = 0}>(clear);
#endif

#ifdef OPTIONS_OUT_OF_ORDER
// says: cubex: between its cube and its lambda a kernel takes plane, cluster and resident, in that order
constexpr auto k = kernel(cube<64>, cluster<2>, plane<32>, [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef PLANE_OF_24
// says: cubex: a cube has 1 to 1024 units
constexpr auto k = kernel(plane<24>, [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef LAUNCHER_OF_LAMBDA
// says: cubex: launcher takes a name
const auto exported = launcher("clear", [](Y y) { return y[0_c] = 0_c; });
#endif

#ifdef LAUNCHER_OF_NOTHING
// says: cubex: launcher takes a name
const auto exported = launcher("clear");
#endif

#ifdef UNCHECKED_OF_FN
// says: cubex: this takes what kernel(...), steps(...) or variants(...) makes
const auto exported = launcher("same", unchecked(fn([](auto x) { return x; })));
#endif

#ifdef LAUNCH_OF_FN
// says: cubex: this takes what kernel(...), steps(...) or variants(...) makes
constexpr auto k = steps([](Y y) { return launch(fn([](auto x) { return x; }), y); });
#endif

#ifdef GENERATE_OF_KERNEL
// says: cubex: generate takes launcher(
int main(int argc, char** argv) { return cubex::generate(argc, argv, clear); }
#endif

#ifdef VALUES_BEFORE_TYPES
// says: cubex: variants takes its lists of types, then
constexpr auto k = variants(values<1, 2>, types<f32>, []<int, class> { return clear; });
#endif

#ifdef VARIANTS_WITHOUT_PARAMETER
// says: cubex: variants takes its lists of types, then
constexpr auto k = variants(types<f32, f16>, values<1>, []<class> { return clear; });
#endif

#ifdef MAP_OF_TWO_WITH_ONE
// says: cubex: this lambda cannot take the names
// errors: 2
constexpr auto k = map<f32>(fn([](auto a, auto b) { return a + b; }));
#endif

#ifdef MAP_OF_ELEVEN
// says: cubex: map takes at most 10 inputs
constexpr auto k = map<u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8>(fn([](auto... v) { return (v + ...); }));
#endif

#ifdef MAP_WITH_MISTAKE
// says: cubex: a C++ number cannot enter a kernel
constexpr auto half = fn([](auto v) { return v * 0.5f; });  // here
constexpr auto k = map<f32>(half);
#endif
