// Random tile programs give on a device what the simulator's whole-tile arithmetic gives. Where the device is the
// simulator with a target, this also shows that the target's forms have no race and no deadlock.
#include <catch2/catch_test_macros.hpp>

#include "programs.cubex.hpp"
#include "programs.hpp"
#include "support/sequences.hpp"

using namespace tile_programs;

namespace {

template <class T> struct Operand {
    // Numbers from `low` up to `high`.
    Operand(const Device& device, differential::Random& random, bool is_in_lines, std::size_t matrices, int low,
            int high, bool by_columns = false) {
        const std::size_t step = is_in_lines ? 16 : 1;
        shape = {matrices,
                 step * (40 / step + random.below(100 / step)),
                 step * (40 / step + random.below(100 / step))};
        const std::size_t dense = (is_in_lines ? by_columns : random.one_in(2)) ? 1 : 2;
        strides[dense] = is_in_lines ? 1 : 1 + random.below(2);
        strides[3 - dense] = strides[dense] * shape[dense] + step * random.below(3);
        strides[0] = strides[3 - dense] * shape[3 - dense];
        buffer = device.upload(test::tabulate<T>(matrices * strides[0], [&](std::size_t) {
            return low + static_cast<int>(random.below(static_cast<std::size_t>(high - low)));
        }));
    }

    [[nodiscard]] Tensor<T, 3> whole() { return tensor(buffer, shape, strides); }

    std::array<std::size_t, 3> shape{};
    std::array<std::size_t, 3> strides{};
    Buffer<T> buffer;
};

std::pair<std::vector<f32>, std::vector<f16>> run(const Device& device, u32 seed, decltype(&programs::run) launch) {
    differential::Random random(seed);
    const std::size_t matrices = std::size_t{grid[0]} * grid[1] * slots;
    const auto is_turned = [=](Parameter input) { return is_by_columns(seed) && operand_of(seed) == input; };
    const bool has_lines = is_aligned(seed) && !has_ragged_results(seed);
    Operand<f16> a(device, random, is_aligned(seed), 2, -3, 4, is_turned(halves));
    Operand<bf16> b(device, random, is_aligned(seed), 2, -3, 4, is_turned(brains));
    Operand<f32> c(device, random, is_aligned(seed), 2, -3, 4, is_turned(floats));
    Operand<i8> d(device, random, is_aligned(seed), 2, -3, 4, is_turned(bytes));
    Operand<u32> at(device, random, is_aligned(seed), 1, -1, random.among({3, 150}));
    Operand<f32> wide(device, random, has_lines, matrices, -3, 4);
    Operand<f16> narrow(device, random, has_lines, matrices, -3, 4);
    launch(device.stream(), seed, a.whole(), b.whole(), c.whole(), d.whole(), at.whole(), wide.whole(), narrow.whole());
    return {wide.buffer.download(), narrow.buffer.download()};
}

void check_programs(bool small) {
    const Device simulator = Device::open("sim");
    for (u32 seed = 0; seed < count; ++seed) {
        if (is_small(seed) != small) continue;
        CAPTURE(seed);
        const auto [wide, narrow] = run(test::device(), seed, programs::run);
        const auto wanted = run(simulator, seed, programs::oracle);
        CHECK_ELEMENTS(wide, wanted.first);
        CHECK_ELEMENTS(narrow, wanted.second);
    }
}

}  // namespace

TEST_CASE("random programs of small tiles give what whole tiles give on the simulator") { check_programs(true); }

TEST_CASE("random programs of large tiles give what whole tiles give on the simulator") {
    if (test::device().name().starts_with("llvmpipe")) SKIP("lavapipe takes minutes to compile these");
    check_programs(false);
}
