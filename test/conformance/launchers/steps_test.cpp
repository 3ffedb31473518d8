#include "runtime/refusal.hpp"
#include "steps.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("in steps, a tensor of one axis also takes a buffer, scratch or a slice") {
    const auto x = test::upload(test::counting<u32>(9, 1));
    auto y = test::filled<u32>(5);
    steps::reverse_twice(test::stream(), tensor(x, {5}, {2}), y);
    CHECK_ELEMENTS(y, {1, 7, 9, 7, 9});
}

TEST_CASE("launches share their code only if their kernels are the same") {
    auto y = test::filled<u32>(2);
    steps::add_tables(test::stream(), y);
    CHECK_ELEMENTS(y, {12, 24});
}

TEST_CASE("steps take large arguments if each of their launches can") {
    auto y = test::filled<u64>(2);
    for (const auto launcher : {steps::either_width, steps::narrow_first}) {
        launcher(test::stream(), 5, y);
        CHECK_ELEMENTS(y, {32, 5});
        launcher(test::stream(), u64{5} << 32, y);
        CHECK_ELEMENTS(y, {64, u64{5} << 32});
    }
}

TEST_CASE("steps make a tensor of a buffer, which must hold it") {
    auto y = test::filled<u32>(7, 9);
    steps::number_by_columns(test::stream(), y, 3);
    CHECK_ELEMENTS(y, {9, 0, 3, 1, 4, 2, 5});
    CHECK_REFUSED(steps::number_by_columns(test::stream(), y, 4), invalid_argument, "has 6");
    CHECK_ELEMENTS(y, {9, 0, 3, 1, 4, 2, 5});
}

TEST_CASE("steps pass a call on to the variants after them, and to no others") {
    auto y = test::filled<u32>(6);
    steps::skip_two(test::stream(), y, 1);
    CHECK_ELEMENTS(y, {1, 1, 1, 1, 1, 1});
    steps::skip_two(test::stream(), y.view(3, 3), 2);
    CHECK_ELEMENTS(y, {1, 1, 1, 2, 3, 3});
    steps::skip_two(test::stream(), y.view(1, 5), 4);
    CHECK_ELEMENTS(y, {1, 4, 5, 6, 6, 6});
}

TEST_CASE("joined_axes sorts and joins the axes that it is told that it may") {
    auto x = test::filled<u32>(210);
    auto y = test::filled<u32>(420);
    const auto seen_by = [&](auto launcher, const Tensor<u32, 4>& from, const Tensor<u32, 4>& to, u32 axis = 0) {
        auto seen = test::filled<u32>(9);
        launcher(test::stream(), from, axis, to, seen);
        return seen.download();
    };
    const auto from = tensor(x, {2, 3, 5, 7});
    const auto to = tensor(y, {2, 3, 5, 7});
    const auto turned = [](const Tensor<u32, 4>& one) { return one.permuted({3, 2, 1, 0}); };

    CHECK_ELEMENTS(seen_by(steps::any_order, turned(from), turned(to)), {1, 1, 1, 210, 1, 1, 1, 210, 0});
    CHECK_ELEMENTS(seen_by(steps::any_order, tensor(x, {1, 1, 5, 7}), to), {6, 1, 1, 35, 6, 1, 1, 35, 0});
    CHECK_ELEMENTS(seen_by(steps::in_order, from, to), {1, 1, 1, 210, 1, 1, 1, 210, 0});
    CHECK_ELEMENTS(seen_by(steps::in_order, turned(from), turned(to)), {7, 5, 3, 2, 7, 5, 3, 2, 0});
    CHECK_ELEMENTS(seen_by(steps::last_kept, from, tensor(y, {2, 3, 5, 14})), {30, 1, 1, 7, 30, 1, 1, 14, 0});
    CHECK_ELEMENTS(seen_by(steps::reduced, from, tensor(y, {1, 1, 5, 7})), {35, 1, 1, 6, 35, 1, 1, 1, 0});
    CHECK_ELEMENTS(seen_by(steps::one_apart, from, tensor(y, {2, 4, 5, 7}), 1), {2, 1, 3, 35, 2, 1, 4, 35, 2});

    // Shapes that disagree are left for the kernel to refuse.
    CHECK_ELEMENTS(seen_by(steps::any_order, from, tensor(y, {1, 3, 5, 7})), {2, 3, 5, 7, 1, 3, 5, 7, 0});
    CHECK_ELEMENTS(seen_by(steps::one_apart, from, to, 4), {2, 3, 5, 7, 2, 3, 5, 7, 4});
}

TEST_CASE("a sequence gives its parameters as a Hana tuple") {
    auto y = test::filled<u32>(1);
    steps::sum_of_all(test::stream(), {1, 20, 300}, y);
    CHECK_ELEMENTS(y, {321});
}
