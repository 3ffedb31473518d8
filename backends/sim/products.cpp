// The product of two fragments, or of two whole tiles.
#include <algorithm>
#include <cstring>
#include <cubex/ir/tiles.hpp>

#include "sim/machine.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

// Sums of i32 wrap around, as those of u32 do.
template <class Sum>
void add_product(std::vector<u32>& sums, const std::vector<u32>& a, const std::vector<u32>& b, std::size_t columns) {
    const std::size_t depth = b.size() / columns;
    for (std::size_t i = 0; i < a.size(); ++i) {
        u32* const into = &sums[i / depth * columns];
        const u32* const factors = &b[i % depth * columns];
        for (std::size_t column = 0; column < columns; ++column) {
            const Sum product = std::bit_cast<Sum>(a[i]) * std::bit_cast<Sum>(factors[column]);
            into[column] = std::bit_cast<u32>(std::bit_cast<Sum>(into[column]) + product);
        }
    }
}

template <class Sum>
void add_dense_product(std::byte* sums, const std::byte* a, const std::byte* b, ProductShape shape) {
    const auto at = [](const std::byte* first, std::size_t index) {
        Sum value{};
        std::memcpy(&value, first + index * sizeof(Sum), sizeof(Sum));
        return value;
    };
    for (std::size_t i = 0; i < std::size_t{shape.rows} * shape.columns; ++i) {
        Sum sum = at(sums, i);
        for (std::size_t k = 0; k < shape.depth; ++k)
            sum += at(a, i / shape.columns * shape.depth + k) * at(b, k * shape.columns + i % shape.columns);
        std::memcpy(sums + i * sizeof(Sum), &sum, sizeof(Sum));
    }
}

}  // namespace

void Machine::multiply_arrays(const Instruction& inst) {
    const auto array = [&](std::size_t operand) { return plane_->locals[inst.args[operand]].data.data(); };
    const ProductShape shape = ProductShape::of(inst.number);
    if (inst.operand == Elem::f32) add_dense_product<f32>(array(0), array(1), array(2), shape);
    if (inst.operand == Elem::f64) add_dense_product<f64>(array(0), array(1), array(2), shape);
    if (inst.operand == Elem::i32) add_dense_product<u32>(array(0), array(1), array(2), shape);
    plane_->changed = std::min(plane_->changed, code_.memories[inst.args[0]].declared);
}

void Machine::multiply_add(const Instruction& inst) {
    const FragmentShape a = FragmentShape::of(inst.number);
    const Elem sum = sum_of(a.elem);
    const auto columns = static_cast<u32>(inst.number >> 48);
    const FragmentShape shapes[] = {{Role::accumulator, sum, a.rows, columns},
                                    a,
                                    {Role::b, a.elem, a.columns, columns}};

    // Calls `visit(place, index in the matrix)` for each element of an operand.
    const auto for_elements = [&](std::size_t operand, const auto& visit) {
        const FragmentShape shape = shapes[operand];
        std::byte* place = plane_->locals[inst.args[operand]].data.data();
        for (u32 lane = 0; lane < width_; ++lane) {
            for (u32 element = 0; element < shape.rows * shape.columns / width_;
                 ++element, place += bits_of(shape.elem) / 8) {
                const auto [down, along] = shape.position(element, lane, width_);
                visit(place, down * shape.columns + along);
            }
        }
    };
    std::vector<u32> matrices[3];
    for (std::size_t operand = 0; operand < 3; ++operand) {
        const FragmentShape shape = shapes[operand];
        Locals& locals = plane_->locals[inst.args[operand]];
        require_settled(inst, inst.args[operand]);
        if (std::ranges::find(locals.written, 0) != locals.written.end())
            stop(inst, {who(0), " multiplies with a fragment that is uninitialised"});
        if (plane_->doing == Async::product) locals.in_use_until = plane_->products_ended + plane_->products.size() + 1;

        matrices[operand].resize(std::size_t{shape.rows} * shape.columns);
        const u32 kept = operand != 0 && a.elem == Elem::f32 ? tf32_bits : ~0U;
        for_elements(operand, [&](const std::byte* place, u32 index) {
            u64 bits = 0;
            std::memcpy(&bits, place, static_cast<std::size_t>(bits_of(shape.elem) / 8));
            matrices[operand][index] = static_cast<u32>(convert(bits, shape.elem, sum)) & kept;
        });
    }
    (sum == Elem::f32 ? add_product<f32> : add_product<u32>)(matrices[0], matrices[1], matrices[2], columns);
    for_elements(0, [&](std::byte* place, u32 index) { std::memcpy(place, &matrices[0][index], sizeof(u32)); });
    plane_->changed = std::min(plane_->changed, code_.memories[inst.args[0]].declared);
}

}  // namespace cubex::detail::sim
