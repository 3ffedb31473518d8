#include "choices.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

namespace {

template <class Launcher, class... Arguments> u32 chosen(Launcher launch, const Arguments&... arguments) {
    auto result = test::filled<u32>(1);
    launch(test::stream(), arguments..., result);
    return result.download()[0];
}

}  // namespace

TEST_CASE("when chooses the first variant that it holds for, and expects throws") {
    CHECK(chosen(choices::by_value, -2) == 1);
    CHECK(chosen(choices::by_value, 98) == 2);
    CHECK_REFUSED(chosen(choices::by_value, 3), no_variant, "only for calls where n < 0");
    CHECK_REFUSED(chosen(choices::by_value, 200), invalid_argument, "the sides are 201 and 100");
}

TEST_CASE("a condition that holds only in 64 bits teaches the kernel nothing") {
    CHECK(chosen(choices::wrapping, 100U, 7U) == 50);
    CHECK(chosen(choices::wrapping, 0xFFFF'FFFFU, 8U) == 7);
}

// These kernels report ten times their count of lines, plus the width.
TEST_CASE("a line's width must suit the length and the alignment of a buffer") {
    const auto x = test::filled<float>(32);
    CHECK(chosen(choices::by_buffer, x.view(4, 12)) == 34);
    CHECK(chosen(choices::by_buffer, x.view(0, 10)) == 52);
    CHECK(chosen(choices::by_buffer, x.view(0, 9)) == 91);
    CHECK(chosen(choices::by_buffer, x.view(2, 12)) == 62);
    CHECK(chosen(choices::by_buffer, x.view(1, 12)) == 121);
    CHECK(chosen(choices::by_slice, x, 4U) == 14);
    CHECK(chosen(choices::by_slice, x, 5U) == 41);
}

TEST_CASE("a line's width must suit the shape and the strides of a tensor") {
    const auto x = test::filled<float>(64);
    CHECK(chosen(choices::by_tensor, tensor(x, {3, 8})) == 24);
    CHECK(chosen(choices::by_tensor, tensor(x, {3, 8}, {0, 1})) == 24);
    CHECK(chosen(choices::by_tensor, tensor(x, {3, 6}, {8, 1})) == 32);
    CHECK(chosen(choices::by_tensor, tensor(x, {3, 8}, {10, 1})) == 42);
    CHECK(chosen(choices::by_tensor, tensor(x, {3, 8}, {9, 1})) == 81);
    CHECK(chosen(choices::by_tensor, tensor(x, {4, 8}, {1, 4})) == 81);
}

TEST_CASE("a variant for one plane size runs in planes of that size") {
    const u32 result = chosen(choices::by_plane);
    CHECK(result / 1000 == result % 1000);
    CHECK(result % 1000 >= test::device().properties().plane_size);
}

TEST_CASE("summing an empty axis gives zeros") {
    const auto x = test::filled<u32>(0);
    auto y = test::filled<u32>(3, 9);
    choices::sum_rows(test::stream(), tensor(x, {3, 0}), y);
    CHECK_ELEMENTS(y, {0, 0, 0});
}

TEST_CASE("steps loop over launches, with scratch, slices and scalars") {
    for (const u32 n : {0U, 1U, 2U, 7U, 1000U})
        CHECK(chosen(choices::scaled_sum, test::upload(test::counting<u32>(n, 1)), 2U) == 3 * n * (n + 1) / 2);
    auto two = test::filled<u32>(2, 9);
    CHECK_REFUSED(choices::scaled_sum(test::stream(), test::filled<u32>(4), 1, two),
                  invalid_argument,
                  "total.len() == 1");
    CHECK_ELEMENTS(two, {9, 9});
}

TEST_CASE("steps launch steps, pass tensors on, and jump") {
    const auto x = test::upload(test::counting<u32>(12));
    auto y = test::filled<u32>(6, 9);
    choices::running_sums(test::stream(), tensor(x, {6, 2}), y);
    CHECK_ELEMENTS(y, {1, 9, 15 * 3, 28 * 4, 9, 9});
}
