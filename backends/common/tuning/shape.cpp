#include "common/tuning/shape.hpp"

#include <bit>
#include <cstring>

namespace cubex::detail {
namespace {

constexpr u64 widest_line = 16;

u64 bucket(u64 size) { return size == 0 ? 0 : std::bit_ceil(std::min(size, u64{1} << 63)); }

template <class Add> void describe_memory(const Argument& memory, const Add& add) {
    u64 multiples = widest_line;
    if (memory.size != 0) multiples |= (memory.allocation->address + memory.offset) / memory.element_bytes;
    if (memory.rank == 0) {
        add(' ', bucket(memory.size));
        multiples |= memory.size;
    } else {
        u32 dense = memory.rank;
        for (u32 axis = 0; axis < memory.rank; ++axis) {
            add(axis == 0 ? ' ' : 'x', bucket(memory.shape[axis]));
            if (memory.strides[axis] == 1) dense = axis;
        }
        for (u32 axis = 0; axis < memory.rank; ++axis)
            multiples |= (axis == dense ? memory.shape : memory.strides)[axis];
        add('@', dense);
    }
    add('/', multiples & -multiples);
}

// Calls `add` with each number of the text, and the character before it.
template <class Add> void describe(const Call& call, const Add& add) {
    const Variant& any = call.launcher.variants.front();
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Argument& argument = call.arguments[i];
        const Parameter::Kind kind = any.parameters[i].kind;
        if (kind == Parameter::Kind::index) {
            u64 value = 0;
            std::memcpy(&value, argument.value, sizeof value);
            add(' ', bucket(value));
        } else if (any.parameters[i].is_list) {
            u64 total = 0;
            for (const Argument& item : argument.listed()) total += item.size;
            add(' ', bucket(argument.item_count));
            add('x', bucket(total));
        } else if (argument.value == nullptr) {
            describe_memory(argument, add);
        }
    }
    const auto add_sizes = [&](Sizes sizes) {
        for (std::size_t axis = 0; axis < 3; ++axis) add(axis == 0 ? ' ' : 'x', bucket(sizes[axis]));
    };
    if (any.geometry == Geometry::caller) add_sizes(call.count);
    if (any.cube[0] == 0 && any.geometry != Geometry::steps) add_sizes(call.dim);
}

}  // namespace

std::string shape_text(const Call& call) {
    std::string shape;
    describe(call, [&](char before, u64 number) { shape += before + std::to_string(number); });
    return shape.erase(0, 1);
}

u64 shape_hash(const Call& call) {
    u64 hash = 0;
    describe(call, [&](char /*before*/, u64 number) {
        hash = (std::rotl(hash, 23) ^ number) * 0x9E37'79B9'7F4A'7C15 + 1;
        hash ^= hash >> 32;
    });
    return hash;
}

}  // namespace cubex::detail
