// Every operation on tensors with an extent of 0, whose strides may then be anything.
#include <algorithm>
#include <random>

#include "ops/catalogue.hpp"

using namespace test;

namespace {

void check_with_nothing(const Operation& operation, std::mt19937& random) {
    constexpr std::size_t odd_strides[] = {0, 1, 3, 16, 1'000'003, (1ULL << 32) + 1, ~0ULL / 3, ~0ULL};
    cubex::Buffer<cubex::u8> room = device().allocate<cubex::u8>(16);
    std::vector<std::optional<Array>> arrays;
    Tensors tensors;
    bool lacks_input = false;
    for (const Operand& operand : operation.operands) {
        const std::size_t size = size_of(operand.shape);
        const Shape strides = tabulate<std::size_t>(operand.shape.size(), [&](std::size_t) {
            return odd_strides[random() % std::size(odd_strides)];
        });
        CAPTURE(strides);
        lacks_input = lacks_input || (size == 0 && operand.role == Operand::Role::input);
        std::optional<Array>& array = arrays.emplace_back();
        if (size != 0)
            array.emplace(operand.elem,
                          operand.shape,
                          operand.is_dense ? Layout::dense : layouts[random() % std::size(layouts)],
                          Numbers(size, 2));
        // With no buffer at all, or at the very end of one.
        tensors.push_back(array ? *array
                                : tensor_in(random() % 2 == 0 ? cubex::View<cubex::u8>() : room.view(16, 0),
                                            operand.elem,
                                            operand.shape,
                                            strides));
    }
    try {
        operation.run(tensors);
    } catch (const cubex::Error& error) {
        CAPTURE(error.what());
        CHECK((!operation.of_nothing && error.code() == cubex::ErrorCode::invalid_argument));
        return;
    }
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const Operand& operand = operation.operands[i];
        if (!arrays[i] || (operand.role != Operand::Role::input && !lacks_input)) continue;
        CAPTURE(i);
        const double expected = operand.role == Operand::Role::output ? operation.of_nothing.value_or(-1) : 2;
        CHECK_EXACT(*arrays[i], Numbers(size_of(operand.shape), expected));
    }
}

}  // namespace

TEST_CASE("every operation takes empty extents with any strides") {
    std::mt19937 random(13);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    for (const Elem real : {Elem::f32, Elem::bf16}) {
        for (unsigned empty = 1; empty < 8; ++empty) {
            const auto extent = [&](unsigned bit, std::size_t otherwise) { return (empty & bit) != 0 ? 0 : otherwise; };
            const std::size_t size = real == Elem::f32 ? 3 : 24;
            for (const Operation& operation : catalogue(real, extent(1, size), extent(2, size), extent(4, size))) {
                if (std::ranges::none_of(operation.operands,
                                         [](const Operand& one) { return size_of(one.shape) == 0; }))
                    continue;
                CAPTURE(operation.name, name_of(real), empty);
                check_with_nothing(operation, random);
            }
        }
    }
}
