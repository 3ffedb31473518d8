// Kernels at the stated limits compile, within the compiler's own default limits. test/errors/sizes.cpp goes past them.
#include <algorithm>

#include "front/common.hpp"

namespace front_test {
namespace {

using cubex::detail::Op, cubex::detail::Token;
using N = Out<"n", u32>;

struct Shape {
    u64 nodes = 1;
    u64 depth = 1;
    u64 names = 0;  // one more than the highest level that is used
};

Shape walk(const Token*& next) {
    const Token& token = *next++;
    Shape shape{.names = token.op == Op::bound ? token.number + 1 : 0};
    for (u32 i = 0; i < token.operands; ++i) {
        const Shape part = walk(next);
        shape = {shape.nodes + part.nodes, std::max(shape.depth, part.depth + 1), std::max(shape.names, part.names)};
    }
    return shape;
}

// The body follows the kernel, its one parameter and that parameter's name.
Shape body_of(const cubex::detail::Export& exported) {
    const Token* next = exported.kernels[0].tokens + 3;
    return walk(next);
}

template <int times> constexpr auto repeated(auto step, auto start) {
    if constexpr (times == 0) {
        return start;
    } else {
        return repeated<times - 1>(step, step(start));
    }
}

template <int times> constexpr auto copies(auto statement) {
    return [=]<int... each>(std::integer_sequence<int, each...>) {
        return block((void(each), statement)...);
    }(std::make_integer_sequence<int, times>{});
}

TEST_CASE("an expression may have 4096 nodes") {
    constexpr auto k =
        kernel([](N) { return if_(!repeated<11>([](auto v) { return v & v; }, lit<true>), sync_plane); });
    CHECK(body_of(launcher("k", k)).nodes == 4096 + 2);
}

TEST_CASE("a kernel may have 60000 nodes, and a launcher sixteen such kernels") {
    constexpr auto k = kernel([](N) { return block(copies<299>(copies<199>(fence)), copies<197>(fence)); });
    constexpr auto four = variants(k, k, k, k);
    CHECK(body_of(launcher("k", k, k, k, k, four, four, four)).nodes == 60'000);
}

TEST_CASE("a tree may be 400 deep") {
    constexpr auto k = kernel([](N n) { return n[0_c] = repeated<398>([](auto v) { return v + 1_c; }, 1_c); });
    CHECK(body_of(launcher("k", k)).depth == 400);
}

template <int depth> constexpr auto loops(N n, auto last) {
    if constexpr (depth == 0) {
        return n[0_c] += last;
    } else {
        return for_(range(last), [=](auto i) { return if_(i > 0_c, block(fence, loops<depth - 1>(n, i))); });
    }
}

template <int depth> constexpr auto lets(auto last) {
    if constexpr (depth == 0) {
        return last;
    } else {
        return let(last + 1_c, [](auto next) { return lets<depth - 1>(next); });
    }
}

// Each fn's type is needed by the one around it, so all of them are being compiled at once.
template <int depth> constexpr auto calls(auto last) {
    if constexpr (depth == 0) {
        return last;
    } else {
        return fn([](auto next) { return calls<depth - 1>(next) + 1_c; })(last);
    }
}

TEST_CASE("loops, lets and fns may nest 64 deep") {
    CHECK(body_of(launcher("k", kernel([](N n) { return loops<64>(n, 2_c); }))).names == 64);
    CHECK(body_of(launcher("k", kernel([](N n) { return n[0_c] = lets<64>(1_c); }))).names == 64);
    CHECK(body_of(launcher("k", kernel([](N n) { return n[0_c] = calls<64>(cast<u32>(1_c)); }))).names == 64);
}

template <int... i> constexpr auto many_names(N n, std::integer_sequence<int, i...>) {
    return let(lit<i>..., [=](auto... name) { return n[0_c] = (name + ...); });
}

TEST_CASE("a let may have 128 operands") {
    constexpr auto k = kernel([](N n) { return many_names(n, std::make_integer_sequence<int, 128>{}); });
    CHECK(body_of(launcher("k", k)).names == 128);
}

}  // namespace
}  // namespace front_test
