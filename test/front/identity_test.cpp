// The type is the kernel: it holds all that the kernel means, and nothing of how the C++ was spelled.
#include <vector>

#include "front/common.hpp"

namespace front_test {
namespace {

using X = In<"x", f32>;
using Y = Out<"y", f32>;

constexpr auto square = fn([](auto v) { return v * v; });

constexpr auto original = kernel([](X x, Y y) {
    return over(y.len(), [=](auto i) {
        return let(var<f32>(0.5_c), [=](auto total) {
            return block(for_(range(i), [=](auto j) { return total += square(x[j]); }), y[i] = total);
        });
    });
});

constexpr auto renamed = kernel([](X source, Y sums) {
    const auto power = fn([](auto base) { return base * base; });
    const auto length = sums.len();
    return over(length, [=](auto j) {
        return let(var<f32>(0.5_c), [=](auto sum) {
            return block(for_(range(j), [=](auto i) { return sum += power(source[i]); }), sums[j] = sum);
        });
    });
});

template <class Input, class Start, class Pick> constexpr auto variation(Start start, Pick pick) {
    return kernel([=](Input x, Y y) {
        return over(y.len(), [=](auto i) {
            return let(var<f32>(start), [=](auto total) {
                return block(for_(range(i), [=](auto j) { return total += square(x[pick(i, j)]); }), y[i] = total);
            });
        });
    });
}
constexpr auto inner = [](auto, auto j) { return j; };
constexpr auto outer = [](auto i, auto) { return i; };

TEST_CASE("a kernel is an empty type") {
    using Kernel = std::remove_const_t<decltype(original)>;
    STATIC_REQUIRE(std::is_empty_v<Kernel>);
    STATIC_REQUIRE(std::is_trivially_default_constructible_v<Kernel>);
    STATIC_REQUIRE(std::is_trivially_copyable_v<Kernel>);
    STATIC_REQUIRE(std::is_empty_v<decltype(square)>);
    STATIC_REQUIRE(std::is_empty_v<decltype(X{}[unit_pos] * 2_c)>);
    STATIC_REQUIRE(std::is_empty_v<decltype(map<f32>(square))>);
}

TEST_CASE("renaming C++ variables leaves a kernel's type the same") {
    STATIC_REQUIRE(same_type(original, renamed));
    STATIC_REQUIRE(same_type(original, variation<X>(0.5_c, inner)));
    STATIC_REQUIRE(same_type(map<f32>(square), map<f32>(fn([](auto other) { return other * other; }))));
}

TEST_CASE("changing a literal changes a kernel's type") {
    STATIC_REQUIRE(!same_type(original, variation<X>(0.25_c, inner)));
    STATIC_REQUIRE(!same_type(original, variation<X>(-0.5_c, inner)));
    STATIC_REQUIRE(!same_type(variation<X>(1_c, inner), variation<X>(2_c, inner)));
    STATIC_REQUIRE(!same_type(variation<X>(lit<0.0>, inner), variation<X>(lit<-0.0>, inner)));
}

TEST_CASE("so does changing a variable, a parameter or the geometry") {
    STATIC_REQUIRE(!same_type(original, variation<X>(0.5_c, outer)));
    STATIC_REQUIRE(!same_type(original, variation<In<"z", f32>>(0.5_c, inner)));
    STATIC_REQUIRE(!same_type(original, variation<In<"x", f32, in_place>>(0.5_c, inner)));
    constexpr auto body = [](Y y) { return y[unit_pos] = 0_c; };
    STATIC_REQUIRE(same_type(kernel(cube<64>, body), kernel(cube<64, 1, 1>, body)));
    STATIC_REQUIRE(!same_type(kernel(cube<64>, body), kernel(cube<1, 64>, body)));
    STATIC_REQUIRE(!same_type(kernel(cube<64>, body), kernel(body)));
}

TEST_CASE("an integer has one type however it is written") {
    enum class Size : u8 { sixteen = 16 };
    STATIC_REQUIRE(same_type(16_c, 0x10_c));
    STATIC_REQUIRE(same_type(16_c, 0b1'0000_c));
    STATIC_REQUIRE(same_type(16_c, 020_c));
    STATIC_REQUIRE(same_type(16_c, lit<16>));
    STATIC_REQUIRE(same_type(16_c, lit<16ULL>));
    STATIC_REQUIRE(same_type(16_c, lit<Size::sixteen>));
    STATIC_REQUIRE(same_type(16_c, lit<std::integral_constant<int, 16>{}>));
    STATIC_REQUIRE(same_type(unit_pos + 16_c, unit_pos + std::integral_constant<int, 16>{}));
    STATIC_REQUIRE(same_type(lit<0.5F>, lit<0.5>));
}

// g++ 12 crashes here if `lit` converts its argument.
template <class T> constexpr auto bytes_of() {
    constexpr int bytes = sizeof(T);
    return [](auto x) { return x * lit<bytes>; }(unit_pos);
}

TEST_CASE("lit takes a local constant of a template") { STATIC_REQUIRE(same_type(bytes_of<u64>(), unit_pos * 8_c)); }

TEST_CASE("names are numbered by level, and a fn's lie above its caller's") {
    using namespace cubex::detail;
    const auto exported = launcher("sums", original);
    std::vector<u64> levels;
    const Token* token = exported.kernels[0].tokens;
    for (u64 pending = 1; pending != 0; pending += token++->operands, --pending) {
        if (token->op == Op::bound) levels.push_back(token->number);
    }
    // range(i); total += square(x[j]), which is v * v; y[i] = total
    CHECK(levels == std::vector<u64>{0, 1, 2, 3, 3, 0, 1});
}

}  // namespace
}  // namespace front_test
