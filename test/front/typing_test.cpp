// The type that each operation gives, and the operands that it refuses. test/errors has the wording.
#include <array>
#include <boost/hana/adapt_struct.hpp>
#include <cubex/kernels/philox.hpp>

#include "front/common.hpp"

namespace front_test {
struct Ray {
    Line<f32, 4> origin;
    u32 depth;
};
}  // namespace front_test
BOOST_HANA_ADAPT_STRUCT(front_test::Ray, origin, depth);

namespace front_test {
namespace {

using Floats = Line<f32, 4>;
using Mask = Line<bool, 4>;
constexpr In<"x", f32> x;
constexpr Out<"y", f32> y;
constexpr OutTensor<"m", f16, 2> m;
constexpr auto yes = value<bool>;

TEST_CASE("nothing is promoted or converted") {
    GIVES(value<u8> + value<u8>, u8);
    GIVES(-value<i16>, i16);
    GIVES(value<f16> * value<f16>, f16);
    GIVES(sqrt(value<bf16>), bf16);
    REFUSED(value<u8> + value<u32>, mixed_types);
    REFUSED(value<i32> < value<u32>, mixed_types);
    REFUSED(value<f16> + value<bf16>, mixed_types);
    REFUSED(value<f32> * value<f64>, mixed_types);
    REFUSED(value<f32> * 2, raw_number);
}

TEST_CASE("32-bit integers join the index types of their sign") {
    GIVES(unit_pos + value<u32>, usize);
    GIVES(value<u32> * x.len(), usize);
    GIVES(value<i32> + cast<isize>(unit_pos), isize);
    REFUSED(unit_pos + value<i32>, mixed_types);
    REFUSED(unit_pos + value<u64>, mixed_types);
    REFUSED(var<u32>(unit_pos), mixed_types);
    REFUSED(var<usize>(value<u32>), none);
}

TEST_CASE("a literal takes the type that it meets") {
    GIVES(value<u8> + 255_c, u8);
    GIVES(value<i8> + -128_c, i8);
    GIVES(2_c * value<f16>, f16);
    GIVES(0.5_c * value<f64>, f64);
    GIVES(value<u64> & 0xFFFF'FFFF'FFFF'FFFF_c, u64);
    GIVES(value<i64> + -9223372036854775808_c, i64);
    GIVES(1_c << value<u64>, u64);
    GIVES(fn([](auto a, auto b) { return a * b; })(value<f16>, -0.5_c), f16);
    GIVES(for_(range(0_c, value<i16>), [](auto i) { return y[i] = 0_c; }), void);
    REFUSED(value<u8> + 256_c, literal_does_not_fit);
    REFUSED(value<i8> + 128_c, literal_does_not_fit);
    REFUSED(value<i8> + -129_c, literal_does_not_fit);
    REFUSED(value<u32> + -1_c, literal_does_not_fit);
    REFUSED(value<i32> * 2.0_c, decimal_for_integer);
    REFUSED(value<f16> + 65519_c, none);
    REFUSED(value<f16> + 65520_c, literal_does_not_fit);
    REFUSED(yes == 1_c, literal_does_not_fit);
}

TEST_CASE("a literal alone is a u32, an i32 or an f32") {
    GIVES(2_c, u32);
    GIVES(-2_c, i32);
    GIVES(-(-2_c), u32);
    GIVES(2.0_c, f32);
    GIVES(1e3_c, f32);
    GIVES(0xE_c, u32);
    GIVES(2_c + -1_c, i32);
    GIVES(2_c * 0.5_c, f32);
    GIVES(sqrt(2_c), f32);
    GIVES(lit<true>, bool);
}

TEST_CASE("a scalar broadcasts over a line") {
    GIVES(value<Floats> * value<f32>, Floats);
    GIVES(clamp(value<f32>, 0_c, value<Floats>), Floats);
    GIVES(value<Floats> < 0_c, Mask);
    GIVES(value<Mask> && yes, Mask);
    GIVES(select(value<Mask>, 0_c, value<f32>), Floats);
    GIVES(line(1_c, value<f32>, 2.5_c, 3_c), Floats);
    GIVES(fill<4>(value<f32>), Floats);
    GIVES(value<Floats>[unit_pos], f32);
    GIVES(dot(value<Line<i8, 2>>, value<Line<i8, 2>>), i8);
    GIVES(normalize(value<Line<f16, 8>>), Line<f16, 8>);
    GIVES(any(value<Mask>), bool);
    STATIC_REQUIRE(value<Floats>.size() == 4 && value<f32>.size() == 1);
    REFUSED((value<Floats> + value<Line<f32, 2>>), mixed_widths);
    REFUSED((value<Floats> + value<Line<f32, 1>>), mixed_widths);
}

TEST_CASE("each rule of the table has its domain and its result") {
    GIVES(value<u8> << value<i64>, u8);
    GIVES(count_ones(value<u64>), u32);
    GIVES(leading_zeros(value<Line<i8, 4>>), Line<u32, 4>);
    GIVES(is_multiple_of(value<i16>, 3_c), bool);
    GIVES(is_nan(value<Floats>), Mask);
    GIVES(powi(value<f64>, -2_c), f64);
    GIVES(yes ^ yes, bool);
    GIVES(plane_ballot(yes), Line<u32, 4>);
    GIVES(plane_shuffle(value<Ray>, 1_c), Ray);
    GIVES(cube_sum(value<bf16>), bf16);
    GIVES(atomic_add(y[0_c], 1_c), f32);
    REFUSED(yes + yes, needs_number);
    REFUSED(yes < yes, needs_number);
    REFUSED(~value<f32>, needs_integer);
    REFUSED(value<u32> << value<f32>, needs_integer);
    REFUSED(exp(value<i32>), needs_float);
    REFUSED(powi(value<f32>, value<u32>), mixed_types);
    REFUSED(value<u32> && yes, mixed_types);
    REFUSED(select(value<u32>, 1_c, 2_c), needs_bool);
    REFUSED(-value<e5m2>, storage_only);
    REFUSED(atomic_xor(y[0_c], 1_c), bad_atomic);
}

TEST_CASE("a cast keeps a line's width, and a bit_cast its size") {
    GIVES(cast<f16>(value<Floats>), Line<f16, 4>);
    GIVES(cast<Floats>(value<u8>), Floats);
    GIVES(cast<u64>(5'000'000'000_c), u64);
    GIVES(cast<f32>(value<e4m3>), f32);
    GIVES(bit_cast<u32>(value<Floats>), Line<u32, 4>);
    GIVES(bit_cast<u64>(value<Line<f16, 4>>), u64);
    REFUSED(cast<u8>(256_c), literal_does_not_fit);
    REFUSED(bit_cast<u16>(value<f32>), bad_bit_cast);
    REFUSED(bit_cast<u32>(unit_pos), bad_bit_cast);
}

TEST_CASE("memory gives its elements, and only an Out may be written") {
    GIVES(x[value<i8>], f32);
    GIVES(m(0_c, unit_pos), f16);
    GIVES(m.stride(1_c), usize);
    GIVES(x.slice(1_c, unit_pos).unchecked(0_c), f32);
    GIVES(as_lines<4>(x)[0_c], Floats);
    GIVES((table<std::array<i16, 2>{1, 2}>[unit_pos]), i16);
    STATIC_REQUIRE(m.rank() == 2);
    REFUSED(as_lines<4>(y)[0_c][1_c] = 0_c, none);
    REFUSED(as_lines<4>(x)[0_c][1_c] = 0_c, writes_input);
    REFUSED(x.slice(0_c, 2_c)[0_c] += 1_c, writes_input);
    REFUSED(y[0_c] = value<Floats>, needs_scalar);
    REFUSED(x[-1_c], bad_index);
    REFUSED(m(0_c), bad_rank);
}

TEST_CASE("structs and tuples give their parts") {
    GIVES(make<Ray>(0_c, 1_c), Ray);
    GIVES(value<Ray>[member<&Ray::origin>][3_c], f32);
    GIVES(tuple(value<u8>, 0.5_c)[1_c], f32);
    GIVES(let(tuple(yes, value<u8>), [](auto, auto second) { return second; }), u8);
    REFUSED((Out<"rays", Ray>{}[0_c][member<&Ray::depth>] += 1_c), none);
    REFUSED(value<Ray>[member<&Ray::depth>] += 1_c, not_writable);
    REFUSED(make<Ray>(0_c, 0.5_c), decimal_for_integer);
}

TEST_CASE("a block, a branch and a fn may give a value") {
    GIVES(block(y[0_c] = 1_c, value<u8>), u8);
    GIVES(block(y[0_c] = 1_c), void);
    GIVES(if_(yes, 1_c, value<f16>), f16);
    GIVES(if_(yes, value<f32>, y[0_c] = 1_c), void);
    GIVES(switch_(unit_pos, case_(1_c, 2_c, value<i8>), default_(0_c)), i8);
    GIVES(switch_(unit_pos, case_(1_c, value<i8>)), void);
    GIVES(fn([](auto v) { return block(if_(v < 0_c, return_(v)), 0_c); })(value<f64>), f64);
    GIVES(let(2_c, [](auto a) { return a < 3_c; }, [](auto, auto b) { return b; }), bool);
}

// Whether `auto` may name it. Asking C++ would not do, since every copy constructor is declared.
template <class E> constexpr bool may_be_named(const E&) {
    return cubex::detail::front::Copyable<typename E::cubex_tree>::value;
}

TEST_CASE("only an expression that is the same wherever it runs may be named") {
    STATIC_REQUIRE(may_be_named(x[unit_pos] * 2_c));
    STATIC_REQUIRE(may_be_named(y.len() + m.shape(0_c)));
    STATIC_REQUIRE(may_be_named(y.slice(1_c, 2_c)));
    STATIC_REQUIRE(may_be_named(y[0_c] += 1_c));
    STATIC_REQUIRE(may_be_named(fn([](auto v) { return v * v; })(x[0_c])));
    STATIC_REQUIRE(!may_be_named(y[0_c]));
    STATIC_REQUIRE(!may_be_named(x[cast<u32>(y[0_c])]));
    STATIC_REQUIRE(!may_be_named(In<"x", f32, in_place>{}[0_c]));
    STATIC_REQUIRE(!may_be_named(plane_sum(x[0_c]) + 1_c));
    STATIC_REQUIRE(!may_be_named(fn([](auto v) { return v + y[0_c]; })(x[0_c])));
}

TEST_CASE("the library's random numbers are pure") {
    using namespace cubex::kernels;
    auto words = philox(value<Line<u32, 4>>, line(1_c, 2_c));
    GIVES(words ^ words, Line<u32, 4>);
    auto normals = standard_normal<f32>(words);
    auto squares = normals * normals;
    STATIC_REQUIRE(may_be_named(squares));
    STATIC_REQUIRE(!may_be_named(philox(line(cast<u32>(y[0_c]), 0_c, 0_c, 0_c), line(1_c, 2_c))));
}

enum class Mode : i16 { off = -1, on };

TEST_CASE("the concepts sort element types") {
    STATIC_REQUIRE(Int<i8> && Int<u64> && Int<usize> && !Int<bool> && !Int<f32> && !Int<char>);
    STATIC_REQUIRE(Float<f16> && Float<bf16> && Float<f64> && !Float<e4m3> && !Float<long double>);
    STATIC_REQUIRE(Numeric<u8> && Numeric<f32> && !Numeric<Floats> && !Numeric<Ray>);
    STATIC_REQUIRE(Of<decltype(x[0_c]), f32> && !Of<decltype(x[0_c]), f16> && !Of<f32, f32>);
    STATIC_REQUIRE(std::is_same_v<scalar_t<decltype(value<Floats>)>, f32> && lanes_of<Floats> == 4);
    STATIC_REQUIRE(Storable<Floats> && Storable<Ray> && Storable<Mode> && !Storable<usize> && !Storable<char>);
    STATIC_REQUIRE(!Storable<element_t<decltype(tuple(1_c, 2_c))>>);
    STATIC_REQUIRE(members_of<decltype(tuple(1_c, 2_c, 3_c))> == 3 && members_of<Floats> == 0);
    STATIC_REQUIRE(members_of<Ray> == 2 && members_of<decltype(m)> == 0);
}

TEST_CASE("generic code may ask what a fn takes") {
    constexpr auto twice = [](auto v) { return v * 2_c; };
    using Twice = decltype(fn(twice));
    using Value = decltype(x[0_c]);
    STATIC_REQUIRE(is_fn<const Twice&> && !is_fn<decltype(twice)>);
    STATIC_REQUIRE(fn_takes<Twice, Value> && !fn_takes<Twice> && !fn_takes<Twice, Value, Value>);
    STATIC_REQUIRE(!fn_takes<decltype(twice), Value>);
}

TEST_CASE("an enum is read as its integer") {
    GIVES(value<Mode>, i16);
    GIVES((In<"modes", Mode>{}[0_c]), i16);
    GIVES(value<Mode> == lit<Mode::on>, bool);
    REFUSED(value<Mode> + value<u32>, mixed_types);
    REFUSED(value<Mode> == Mode::on, raw_number);
}

namespace own {
// Each gives a type that shows which it is.
constexpr auto operator+(Of<Ray> auto, Of<Ray> auto) { return value<u8>; }
constexpr auto operator*(const Of<f32> auto&, const Of<Ray> auto&) { return value<u16>; }
constexpr auto operator-=(Of<Ray> auto, auto) { return value<u64>; }
constexpr auto operator~(Of<Ray> auto) { return value<i8>; }

TEST_CASE("a struct has the operators that the user gives it, and no others") {
    GIVES(value<Ray> + value<Ray>, u8);
    GIVES(x[0_c] * value<Ray>, u16);
    GIVES(value<Ray> -= 1_c, u64);
    GIVES(~value<Ray>, i8);
    GIVES(x[0_c] + x[1_c], f32);
    REFUSED(-value<Ray>, no_operator);
    REFUSED(value<Ray> - value<Ray>, no_operator);
    REFUSED(value<Ray> * x[0_c], no_operator);
    REFUSED(1_c == value<Ray>, no_operator);
    REFUSED(value<Ray> += 1_c, no_operator);
    REFUSED(tuple(1_c) < tuple(1_c), no_operator);
}
}  // namespace own

}  // namespace
}  // namespace front_test
