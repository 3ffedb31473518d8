// Tiles in the value IR. A tile is a value whose type has rows and columns, and a variable may hold one.
//
//   tile_index                           the numbers from 0; `number` is the Along
//   tile_map(operands...)                as its Mapping says. Scalars, rows and columns among them broadcast
//   tile_transpose(tile), tile_slice(tile, row, column), tile_stack(first, second), tile_item(tile), tile_dot(a, b)
//   tile_reduce(tile, captured...), tile_scan(tile, captured...)      `number` is a Join
//   tile_load(...), tile_store(...)      as TileAccess has them
//   grid(extents...)                     those of over_cubes, if the device can work out the same as the host
//
// The passes on tiles add these.
//
//   tile_accumulate(variable, a, b)      `number` is a Product. `a` may be a variable whose number is holds_operand
//   tile_view(shared_tile)               the tile that lies there, which must stay until a product has read it
//   tile_put(shared_tile, tile)          each unit writes its own elements
//   tile_copy(shared_tile, tile_load)    the same by copy_async; the load has no other use
//   take_stage(full, empty, counter)     waits for the next stage of a ring, and gives it; `number` is a Ring
//   release_stage(empty, counter)        frees the oldest stage that was taken, once the products so far have ended
//   multiply_arrays(sums, a, b)          on local arrays of one type; `number` is a ProductShape
#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cubex/ir/meanings/tiles.hpp>

#include "ir/builder.hpp"

namespace cubex::detail::gen {

inline bool is_tile(Value value) { return value->type.is_tile(); }
inline bool is_of_tiles(const Inst& inst) {
    return is_among(inst.op, OpGroup::tile) || inst.type.is_tile() || (inst.op == Op::store && is_tile(inst.args[0]));
}

// In the extents of a grid: those that, unlike sums and products, give another result once an operand has wrapped.
inline bool needs_whole_operands(Op op) {
    return is_among(op, Op::div, Op::div_ceil, Op::rem, Op::min, Op::max, Op::saturating_sub);
}

struct Mapping {
    Op op;             // on scalars; or tile_map, which only broadcasts; or call
    u32 function = 0;  // of a call, among the kernel's. It has an input for each operand

    [[nodiscard]] u64 pack() const { return u64{function} << 32 | static_cast<u16>(op); }
    static Mapping of(const Inst& map) {
        return {static_cast<Op>(map.number & 0xFFFF), static_cast<u32>(map.number >> 32)};
    }
};

inline bool is_map_by(Value value, Op op) { return value->op == Op::tile_map && Mapping::of(*value).op == op; }

// Only a map may leave a narrow float with more than its own precision.
inline bool may_be_unrounded(Value tile) {
    return tile->op == Op::tile_map && !is_among(Mapping::of(*tile).op, Op::rounded, Op::cast, Op::bit_cast, Op::call);
}

inline Value transpose(Builder& out, Value tile) {
    if (tile->op == Op::tile_transpose) return tile->args[0];
    return out.emit(Op::tile_transpose, {tile->type.elem, tile->type.columns, tile->type.rows}, {tile});
}

// The operands of a tile_load or a tile_store. To the coordinate of the last axis each element adds its column, unless
// that is itself a tile with columns, and likewise its row to that of the axis before. Such sums wrap around.
struct TileAccess {
    struct Axis {
        Value coordinate;
        Value extent;
        Value stride;
    };
    struct Facts {
        bool adds = false;  // atomically
        Cache cache = Cache::usual;
        u8 lanes = 1;      // of a row, that lie side by side, are aligned, and are all inside the edges or all outside
        u8 row_zeros = 0;  // low bits that are clear in the last two coordinates
        u8 column_zeros = 0;
        bool is_of_parameter = false;  // of a whole one, by the extents and strides that it was passed with
        bool is_turned = false;        // the last two axes are those of the tensor, but swapped
        bool is_alone = false;         // of all that the cube does, only earlier reads are ordered with it
        bool is_multicast = false;     // all cubes of the cluster load the same
        bool is_tested = false;        // `lanes` holds only if its tensor turns out to be aligned
        bool is_token = false;         // it loads nothing, and stands for what the map that takes it reads

        [[nodiscard]] u64 pack() const;
        static Facts of(u64 number);
    };

    Type type;  // of the tile
    Value root;
    Value first;
    std::vector<Axis> axes;
    Value value = nullptr;  // these two of a store
    Value guard = nullptr;
    Facts facts{};

    static TileAccess of(const Inst& inst) { return of(inst, inst.args); }
    // With these in place of its operands.
    static TileAccess of(const Inst& inst, const Values& args);
    Value emit(Builder& out) const;

    // The axis to which elements add their row or their column, or null if there is none.
    [[nodiscard]] const Axis* walked(Along along) const;
    // Whether the tile may begin before that axis does, and reach into it.
    [[nodiscard]] bool may_straddle(Along along) const;
    [[nodiscard]] bool gathers() const;
};

inline bool is_token(Value value) { return value->op == Op::tile_load && TileAccess::of(*value).facts.is_token; }
// Whether a map reads a buffer that may change, and so must be worked out where it stands.
inline bool reads_changing_memory(const Inst& map) { return std::ranges::any_of(map.args, is_token); }

// What multiplies.
enum class Engine : u8 { scalars, fragments, warpgroups };

struct Product {
    Engine engine = Engine::scalars;
    bool overwrites = false;
    std::array<bool, 2> is_turned{};  // whether the operand is the transpose of the factor
    std::array<u8, 4> unused{};

    [[nodiscard]] u64 pack() const { return std::bit_cast<u64>(*this); }
    static Product of(const Inst& accumulate) { return std::bit_cast<Product>(accumulate.number); }
};

inline u32 depth_of(const Inst& accumulate) {
    const Type b = accumulate.args[2]->type;
    return Product::of(accumulate).is_turned[1] ? b.columns : b.rows;
}

inline constexpr u64 holds_operand = 1;
// The number of a tile_copy that the warpgroup which loads makes alone.
inline constexpr u64 copied_by_producer = 1;

struct Ring {
    u32 stages;
    u32 cubes;  // that fill it

    [[nodiscard]] u64 pack() const { return std::bit_cast<u64>(*this); }
    static Ring of(const Inst& inst) { return std::bit_cast<Ring>(inst.number); }
};

}  // namespace cubex::detail::gen
