#include <cubex/runtime/any_tensor.hpp>
#include <utility>

#include <cubex/runtime/joint_axes.hpp>
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("a tensor of any type gives its memory as another, if it is aligned and may be written") {
    auto halves = test::upload(std::vector<u16>{1, 2, 3, 4, 5});
    const AnyTensor all(halves);
    CHECK(all.type == ElementType::u16);
    CHECK(all.size() == 5);
    CHECK(all.other_owner(test::device()).empty());
    CHECK_ELEMENTS(all.storage<u32>().download(), {0x2'0001, 0x4'0003});

    const AnyTensor rest(halves.view(1, 4));
    CHECK(rest.is_aligned(2));
    CHECK_REFUSED(rest.storage<u32>(), invalid_argument, "not aligned to 4 bytes");
    CHECK_REFUSED(AnyTensor(std::as_const(halves)).storage<u16>(), invalid_argument, "are const");
}

TEST_CASE("it knows which elements it shares") {
    auto memory = test::filled<f32>(8);
    const AnyTensor even(tensor(memory, {4}, {2}));
    CHECK_FALSE(even.overlaps(tensor(memory.view(1, 7), {4}, {2})));
    CHECK(even.overlaps(memory));
    CHECK_FALSE(even.coincides_with(memory.view(0, 4)));
    CHECK(even.coincides_with(tensor(memory, {4}, {2})));
    CHECK_FALSE(even.overlaps_itself());
    CHECK(AnyTensor(tensor(memory, {2, 3}, {2, 1})).overlaps_itself());
}

TEST_CASE("axes stay apart if their joint extent would overflow") {
    for (const std::size_t extent : {std::size_t{1} << 31, std::size_t{1} << 32}) {
        cubex::JointAxes<1> axes;
        axes.add(extent);
        axes.add(extent);
        axes.join();
        CHECK(axes.all().size() == (extent >> 32) + 1);
    }
}
