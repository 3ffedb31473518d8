// Packed dot products, byte permutation and bit fields.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class A, class B, int n, class Sum = std::conditional_t<std::is_signed_v<A> || std::is_signed_v<B>, i32, u32>>
constexpr auto dots =
    kernel([](In<"a", Line<A, n>> a, In<"b", Line<B, n>> b, In<"c", Sum> c, Out<"y", Line<Sum, 2>> y) {
        return over(y.len(), [=](auto i) { return y[i] = line(packed_dot(a[i], b[i]), packed_dot(a[i], b[i], c[i])); });
    });

template <int n>
constexpr auto every_sign = variants(dots<i8, i8, n>, dots<i8, u8, n>, dots<u8, i8, n>, dots<u8, u8, n>);

constexpr auto permuted =
    kernel([](In<"a", Line<u32, 2>> a, In<"b", u32> b, In<"s", Line<u32, 2>> s, Out<"y", Line<u32, 2>> y) {
        return over(y.len(), [=](auto i) { return y[i] = permute_bytes(a[i], b[i], s[i]); });
    });

// The generator folds the first three, and the launcher works out the extent.
constexpr auto known = kernel([](Scalar<"word", u32> word, Out<"y", u32> y) {
    auto bytes = bit_cast<Line<u8, 4>>(word);
    return over(packed_dot(bytes, bytes, permute_bytes(word, 0_c, 0x4441_c)), [=](auto i) {
        return y[i] =
                   switch_(i,
                           case_(0_c, permute_bytes(0x3322'1100_c, 0x7766'5544_c, 0x0F52_c)),
                           case_(1_c, cast<u32>(packed_dot(fill<Line<i8, 4>>(-128_c), fill<Line<u8, 4>>(255_c), 7_c))),
                           case_(2_c, bitfield_insert(0xFFFF_c, bitfield_extract(0xABCD_c, 4_c, 8_c), 12_c, 8_c)),
                           default_(permute_bytes(word, 0_c, 0x0123_c)));
    });
});

template <class T>
constexpr auto fields = kernel(
    [](In<"x", T> x, In<"field", T> field, In<"offset", u32> offset, In<"count", u32> count, Out<"y", Line<T, 2>> y) {
        return over(y.len(), [=](auto i) {
            return y[i] = line(bitfield_extract(x[i], offset[i], count[i]),
                               bitfield_insert(x[i], field[i], offset[i], count[i]));
        });
    });

// One word gives a line, where the offsets are one.
constexpr auto nibbles = kernel([](In<"x", i32> x, Out<"y", Line<i32, 4>> y) {
    return over(y.len(), [=](auto i) { return y[i] = bitfield_extract(x[i], line(0_c, 4_c, 28_c, 32_c), 4_c); });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("dots4", every_sign<4>),
        launcher("dots8", dots<i8, u8, 8>),
        launcher("dots16", every_sign<16>),
        launcher("permuted", permuted),
        launcher("known", known),
        launcher("fields", variants(types<i8, u16, i32, u32, i64, u64>, []<class T> { return fields<T>; })),
        launcher("nibbles", nibbles));
}
