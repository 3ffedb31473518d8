// How much scratch memory the operations take, and tensors of more than 2^32 elements.
#include "ops/cases.hpp"

using namespace cubex;
using test::device, test::stream;

namespace {

// What `run` takes at its peak, as a share of the input's bytes. The peak is of the device's life, so it gets a new
// one.
template <class T> double scratch_share(std::size_t rows, std::size_t columns, const auto& run) {
    const Device fresh = test::fresh_device();
    Buffer<T> x = fresh.allocate<T>(rows * columns);
    Buffer<T> y = fresh.allocate<T>(4 * std::max(rows, columns));
    const u64 before = fresh.memory().peak_used_bytes;
    REQUIRE(before == fresh.memory().used_bytes);
    ops::fill(fresh.stream(), x, 1);
    run(fresh.stream(), tensor(x, {rows, columns}), y.view());
    return static_cast<double>(fresh.memory().peak_used_bytes - before) / static_cast<double>(x.size() * sizeof(T));
}

template <class T> double element(const Buffer<T>& buffer, std::size_t index) {
    return static_cast<double>(buffer.view(index, 1).download()[0]);
}

}  // namespace

TEST_CASE("scratch memory is at most 1% of the input, and for a sort a copy and 15%") {
    if (device().backend() == Backend::sim)
        SKIP("the simulator takes the same as the target that it stands for, slowly");
    for (const auto& [rows, columns] :
         {std::pair{1UL, 1UL << 20}, {64UL, 16'384UL}, {16'384UL, 64UL}, {1031UL, 1033UL}}) {
        CAPTURE(rows, columns);
        for (const int axis : {0, 1}) {
            const std::size_t results = axis == 0 ? columns : rows;
            CHECK(scratch_share<f16>(rows, columns, [=](const Stream& s, auto x, auto) {
                      ops::inclusive_sum(s, x, axis, x);
                  }) <= 0.01);
            CHECK(scratch_share<f16>(rows, columns, [=](const Stream& s, auto x, auto y) {
                      ops::argmax(s,
                                  x,
                                  axis,
                                  detail::Internals::view<i64>(detail::Internals::region(y)).view(0, results));
                  }) <= 0.01);
        }
    }
    const auto sort = [](const Stream& s, auto x, auto) { ops::sort(s, x.storage(), x.storage()); };
    CHECK(scratch_share<u32>(1, 1 << 20, sort) <= 1.15);
    CHECK(scratch_share<u16>(1, 1 << 20, sort) <= 1.15);
}

TEST_CASE("tensors of more than 2^32 elements") {
    constexpr std::size_t rows = 65'537;
    constexpr std::size_t columns = 65'539;
    constexpr std::size_t count = rows * columns;
    const DeviceProperties has = device().properties();
    if (!has.is_gpu || has.max_allocation_bytes < 4 * count || has.memory_bytes < 12 * count)
        SKIP("it takes a GPU that can allocate 17 GB three times");

    Buffer<u32> x = device().allocate<u32>(count);
    Buffer<u32> y = device().allocate<u32>(count);
    Buffer<i64> found = device().allocate<i64>(1);
    ops::fill(stream(), x, 1);
    ops::fill(stream(), x.view(count - 2, 1), 7);
    ops::argmax(stream(), x, found);
    CHECK(element(found, 0) == count - 2);
    ops::sum(stream(), x, y.view(0, 1));
    CHECK(element(y, 0) == static_cast<u32>(count + 6));
    ops::inclusive_sum(stream(), x, y);
    CHECK(element(y, count - 1) == static_cast<u32>(count + 6));
    ops::transpose(stream(), tensor(y, {rows, columns}), tensor(x, {columns, rows}));
    CHECK(element(x, count - 2) == static_cast<u32>(count - columns));
    ops::add(stream(), x, x, y);
    CHECK(element(y, count - 1) == static_cast<u32>(2 * (count + 6)));

    ops::random_bits(stream(), x, {3});
    ops::random_bits(stream(), y.view(0, 1), {3, 0, count / 4});
    CHECK(element(x, count / 4 * 4) == element(y, 0));

    Buffer<bool> mask = device().allocate<bool>(count);
    ops::fill(stream(), mask, true);
    ops::fill(stream(), mask.view(5, 1), false);
    ops::compact(stream(), x, mask, y, found);
    CHECK(element(found, 0) == count - 1);
    CHECK(element(y, count - 2) == element(x, count - 1));

    x = {};
    Buffer<bf16> logits = device().allocate<bf16>(count);
    ops::fill(stream(), logits, 0);
    ops::fill(stream(), logits.view(count - 2, 1), 100);
    ops::softmax(stream(), tensor(logits, {rows, columns}), tensor(logits, {rows, columns}));
    CHECK(element(logits, count - 2) == 1);
    CHECK(element(logits, 0) == test::rounded(test::Elem::bf16, 1.0 / columns));
}
