// The product of two fragments, or of two whole tiles.
#include <algorithm>
#include <cstring>
#include <cubex/ir/meanings/tiles.hpp>

#include "sim/machine.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

// Sums of i32 wrap around, as those of u32 do.
template <class Sum>
void add_dense_product(std::byte* sums, const std::byte* a, const std::byte* b, ProductShape shape) {
    const auto at = [](const std::byte* first, std::size_t index) {
        Sum value{};
        std::memcpy(&value, first + index * sizeof(Sum), sizeof(Sum));
        return value;
    };
    for (std::size_t i = 0; i < std::size_t{shape.rows} * shape.depth; ++i) {
        const Sum factor = at(a, i);
        for (std::size_t column = 0; column < shape.columns; ++column) {
            const std::size_t place = i / shape.depth * shape.columns + column;
            const Sum sum = at(sums, place) + factor * at(b, i % shape.depth * shape.columns + column);
            std::memcpy(sums + place * sizeof(Sum), &sum, sizeof(Sum));
        }
    }
}

void add_product(Elem sum, std::byte* sums, const std::byte* a, const std::byte* b, ProductShape shape) {
    if (sum == Elem::f32) add_dense_product<f32>(sums, a, b, shape);
    if (sum == Elem::f64) add_dense_product<f64>(sums, a, b, shape);
    if (sum == Elem::i32) add_dense_product<u32>(sums, a, b, shape);
}

}  // namespace

void Machine::multiply_arrays(const Instruction& inst) {
    const auto array = [&](std::size_t operand) { return plane_->locals[inst.args[operand]].data.data(); };
    add_product(inst.operand, array(0), array(1), array(2), ProductShape::of(inst.number));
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
    const auto bytes = static_cast<std::size_t>(bits_of(sum) / 8);
    std::vector<std::byte> matrices[3];
    for (std::size_t operand = 0; operand < 3; ++operand) {
        const FragmentShape shape = shapes[operand];
        Locals& locals = plane_->locals[inst.args[operand]];
        require_settled(inst, inst.args[operand]);
        if (std::ranges::find(locals.written, 0) != locals.written.end())
            stop(inst, {who(0), " multiplies with a fragment that is uninitialised"});
        if (plane_->doing == Async::product) locals.in_use_until = plane_->products_ended + plane_->products.size() + 1;

        matrices[operand].resize(bytes * shape.rows * shape.columns);
        const u64 kept = operand != 0 && a.elem == Elem::f32 ? tf32_bits : ~u64{0};
        for_elements(operand, [&](const std::byte* place, u32 index) {
            u64 bits = 0;
            std::memcpy(&bits, place, static_cast<std::size_t>(bits_of(shape.elem) / 8));
            bits = convert(bits, shape.elem, sum) & kept;
            std::memcpy(&matrices[operand][index * bytes], &bits, bytes);
        });
    }
    add_product(sum, matrices[0].data(), matrices[1].data(), matrices[2].data(), {a.rows, columns, a.columns});
    for_elements(0, [&](std::byte* place, u32 index) { std::memcpy(place, &matrices[0][index * bytes], bytes); });
    plane_->changed = std::min(plane_->changed, code_.memories[inst.args[0]].declared);
}

}  // namespace cubex::detail::sim
