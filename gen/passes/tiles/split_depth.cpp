#include <algorithm>
#include <numeric>

#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Past so many maps, slicing their operands costs more than it saves.
constexpr int max_sliced_maps = 6;

class DepthSplitter : public Rewriter {
public:
    explicit DepthSplitter(const Form& form) : form_(form) {}

private:
    struct Part {
        Along along;
        u32 first;
        u32 count;
    };

    static u32 side(Type type, Along along) { return along == Along::row ? type.columns : type.rows; }

    // Whether a part of it can be loaded or worked out alone.
    [[nodiscard]] bool comes_in_parts(Value value, Along along, int depth) const {
        if (side(value->type, along) == 1 || value->op == Op::tile_index) return true;
        const auto all_do = [&] {
            return std::ranges::all_of(value->args, [&](Value arg) { return comes_in_parts(arg, along, depth - 1); });
        };
        return depth > 0 && !reads_changing_memory(*value) &&
               (value->op == Op::tile_map || is_input_load(value, form_.kernel)) && all_do();
    }

    // Takes a value of the new function.
    Value part_of(Value value, Part part) {
        if (side(value->type, part.along) == 1) return value;
        Type type = value->type;
        (part.along == Along::row ? type.columns : type.rows) = part.count;
        if (!comes_in_parts(value, part.along, max_sliced_maps)) {
            const Term first(*this, part.first);
            const Term zero(*this, 0U);
            return emit(Op::tile_slice,
                        type,
                        {value, part.along == Along::row ? zero : first, part.along == Along::row ? first : zero});
        }
        const auto moved = [&](Value index) { return apply(Op::add, {index, constant(index->type.elem, part.first)}); };
        if (value->op == Op::tile_index) return moved(emit(value->op, type, {}, value->number));
        Values args;
        for (const Value arg : value->args) args.push_back(part_of(arg, part));
        const Override exactly(precise, value->precise);
        if (value->op == Op::tile_map) return emit(value->op, type, args, value->number);

        TileAccess access = TileAccess::of(*value, args);
        if (TileAccess::of(*value).walked(part.along) != nullptr) {
            Value& coordinate = access.axes.end()[part.along == Along::row ? -1 : -2].coordinate;
            coordinate = moved(coordinate);
        }
        access.type = type;
        const auto zeros = static_cast<u8>(std::countr_zero(part.first | part.count));
        u8& known = part.along == Along::row ? access.facts.column_zeros : access.facts.row_zeros;
        known = std::min(known, zeros);
        if (part.along == Along::row)
            access.facts.lanes = static_cast<u8>(std::min<u32>(access.facts.lanes, 1U << zeros));
        const Value made = access.emit(*this);
        label(made, value->label);
        return made;
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::tile_accumulate) return copy(old);
        Product product = Product::of(old);
        const u32 whole = depth_of(old);
        if (whole <= form_.depth) return copy(old);
        const Values args = args_of(old);
        const u32 count = product.engine == Engine::scalars
                              ? form_.depth
                              : std::max(slice_of(old.args[2]->type.elem), std::gcd(form_.depth, whole));
        for (u32 first = 0; first < whole; first += count) {
            const auto operand = [&](std::size_t i) {
                const Along along = product.is_turned[i] == (i == 1) ? Along::row : Along::column;
                return part_of(args[i + 1], {along, first, std::min(count, whole - first)});
            };
            emit(old.op, {}, {args[0], operand(0), operand(1)}, product.pack());
            product.overwrites = false;
        }
        return nullptr;
    }

    const Form& form_;
};

}  // namespace

Function split_depth(const Function& function, const Form& form) { return DepthSplitter(form).run(function); }

}  // namespace cubex::detail::gen::tiling
